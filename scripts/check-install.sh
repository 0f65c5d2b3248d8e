#!/bin/sh
# Installs poldrift from the output of `cargo package` and from a git URL of the last commit, and
# runs each binary on the example outside the checkout. Arguments go to `cargo install`.
set -eu
repository=$(cd "$(dirname "$0")/.." && pwd)
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$repository/target}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo package --quiet --locked --no-verify --manifest-path "$repository/Cargo.toml"
version=$(cargo pkgid --manifest-path "$repository/Cargo.toml" | sed 's/.*[@#]//')
tar xzf "$CARGO_TARGET_DIR/package/poldrift-$version.crate" -C "$work"
cd "$work"
cargo install --quiet --locked --root package --path "poldrift-$version" "$@"
cargo install --quiet --locked --root git --git "file://$repository" poldrift "$@"

examples=poldrift-$version/examples
for way in package git; do
    code=0
    "$way/bin/poldrift" check "$examples/policies" --against "$examples/snapshot" >report.txt || code=$?
    [ "$code" = 1 ] && grep -q 'WIDER, PUBLIC' report.txt || exit 1
    echo "ok: installed from $way"
done
