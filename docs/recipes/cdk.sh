#!/bin/sh
# Gates a change to a CDK app, with no credentials. Run it in the app's folder.
# Usage: cdk.sh BASE_REVISION
set -eu

base=$(mktemp -d)
trap 'rm -rf "$base"' EXIT
git archive "$1" . | tar -x -C "$base"
(cd "$base" && npm ci && npx cdk synth --quiet --output cdk.out)
npm ci
npx cdk synth --quiet --output cdk.out

# The settings come from the base revision, so that a change cannot accept itself.
git show "$1:./poldrift.toml" >"$base/poldrift.toml" 2>/dev/null ||
    git show "$1:poldrift.toml" >"$base/poldrift.toml" 2>/dev/null || true
poldrift diff "$base/cdk.out" cdk.out --config "$base/poldrift.toml" --fail-on risky
