#!/usr/bin/env bash
# Builds the release archive and its checksum in target/dist.
#   scripts/package.sh [TARGET]
# With no TARGET it is for this machine. Another needs its standard library and its C compiler.
set -euo pipefail
cd "$(dirname "$0")/.."

host=$(rustc -vV | sed -n 's/^host: //p')
target=${1:-$host}
built=${CARGO_TARGET_DIR:-target}
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
name=hookctl-v$version-$target
dist=$built/dist

if [[ $target == "$host" ]]; then
    cargo build --locked --release
    binary=$built/release/hookctl
else
    # build.rs links statically only where it can run the result.
    [[ $target != *-linux-gnu ]] || export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static"
    cargo build --locked --release --target "$target"
    binary=$built/$target/release/hookctl
fi

rm -rf "${dist:?}/$name"
mkdir -p "$dist/$name"
cp -R "$binary" install.sh README.md LICENSE docs "$dist/$name"
cd "$dist"
tar -czf "$name.tar.gz" "$name"
rm -r "$name"
if command -v sha256sum >/dev/null; then checksum=(sha256sum); else checksum=(shasum -a 256); fi
"${checksum[@]}" "$name.tar.gz" >"$name.tar.gz.sha256"
echo "$dist/$name.tar.gz"
