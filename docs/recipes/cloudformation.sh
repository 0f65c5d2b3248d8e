#!/bin/sh
# Gates a change to a CloudFormation template, with no credentials. Run it in the repository's root.
# Usage: cloudformation.sh BASE_REVISION TEMPLATE
set -eu

base=$(mktemp -d)
trap 'rm -rf "$base"' EXIT
git archive --output "$base/.tar" "$1"
tar -x -f "$base/.tar" -C "$base"

# The settings come from the base revision, so that a change cannot accept itself.
touch "$base/poldrift.toml"
poldrift diff "$base/$2" "$2" --config "$base/poldrift.toml" --fail-on risky
