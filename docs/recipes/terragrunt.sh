#!/bin/sh
# Judges every unit below the current folder in one run.
set -eu
plans=$(mktemp -d)
trap 'rm -rf "$plans"' EXIT
terragrunt run --all --non-interactive --out-dir "$plans/binary" --json-out-dir "$plans/json" -- plan >&2
poldrift plan "$plans/json" --fail-on risky
