#!/bin/sh
# Gates a Terraform change in any CI. Run it in the root module's folder.
# Usage: terraform.sh BASE_REVISION
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
terraform init -input=false >&2
terraform plan -input=false -out "$work/plan.bin" >&2
terraform show -json "$work/plan.bin" >"$work/plan.json"

# The settings come from the base revision, so that a change cannot accept itself.
git rev-parse --verify "$1^{commit}" >/dev/null
git show "$1:poldrift.toml" >"$work/poldrift.toml" 2>/dev/null || true
poldrift plan "$work/plan.json" --config "$work/poldrift.toml" --fail-on risky
