#!/bin/sh
# Installs hookctl, registers it with Claude Code and checks the result. In a release archive it
# copies the binary beside it; in a checkout it builds one.
set -eu

usage() {
    cat <<'END'
Usage: ./install.sh [--prefix DIR] [--semantic] [-- FLAGS]

  --prefix DIR  Install into DIR/bin (default: ~/.local)
  --semantic    Also build hookctl-embed, for `hookctl search --semantic` (needs a checkout)
  -- FLAGS      Pass these to `hookctl install`, such as --mcp or --host codex
END
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit "${2:-1}"
}

have() {
    command -v "$1" >/dev/null 2>&1
}

prefix=${HOME:+$HOME/.local}
semantic=
while [ $# -gt 0 ]; do
    case $1 in
        --prefix)
            [ $# -gt 1 ] || fail "--prefix needs a folder" 64
            prefix=$2
            shift
            ;;
        --prefix=*) prefix=${1#*=} ;;
        --semantic) semantic=yes ;;
        -h | --help) usage && exit 0 ;;
        --) shift && break ;;
        *) usage >&2 && fail "unknown option $1" 64 ;;
    esac
    shift
done
case $prefix in
    "") fail "no folder to install into; give --prefix DIR" 64 ;;
    /*) ;;
    \~ | \~/*) prefix=$HOME${prefix#?} ;; # the shell leaves it in --prefix=~/x
    *) prefix=$PWD/$prefix ;;
esac
prefix=${prefix%/}

prepare_folder() {
    mkdir -p "$prefix/bin" || fail "cannot create $prefix/bin; choose another --prefix"
    [ -w "$prefix/bin" ] || fail "cannot write to $prefix/bin; choose another --prefix"
}

copy() {
    [ -z "$semantic" ] ||
        fail "this archive has no hookctl-embed; run ./install.sh --semantic in a checkout" 64
    prepare_folder
    # Hooks may be running the old binary, so the new one takes its place in one step.
    new=$prefix/bin/.hookctl.$$
    trap 'rm -f "$new"' EXIT
    { cp "$source/hookctl" "$new" && chmod 755 "$new"; } || fail "cannot write $new"
    "$new" --version >/dev/null 2>&1 ||
        fail "$source/hookctl does not run on $(uname -sm); take the archive for this system, or unpack it again"
    mv -f "$new" "$prefix/bin/hookctl"
}

cargo_install() {
    (cd "$source" && cargo install --locked --force --no-track --path . --root "$prefix/" "$@") ||
        fail "the build failed, and no settings were changed"
}

build() {
    # rustup's folder is not on PATH until the next login.
    have cargo || PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
    have cargo || fail "cargo is missing; install Rust, for example with rustup, or use a release archive"
    compiler=${CC:-cc}
    have "${compiler%% *}" ||
        fail "a C compiler ($compiler) is missing; install build-essential, or on macOS run xcode-select --install"
    prepare_folder
    [ -z "$semantic" ] || cargo_install --bin hookctl-embed --features semantic
    cargo_install --bin hookctl
}

case $0 in
    */*) source=${0%/*} ;;
    *) source=. ;;
esac
if [ -f "$source/Cargo.toml" ]; then
    build
elif [ -f "$source/hookctl" ]; then
    copy
else
    fail "neither hookctl nor Cargo.toml is in $source; run this in an unpacked archive or a checkout"
fi

manual=$prefix/share/man/man1
{ mkdir -p "$manual" && cp "$source/docs/hookctl.1" "$manual/"; } ||
    echo "install.sh: going on without the man page" >&2

"$prefix/bin/hookctl" install "$@"
case :$PATH: in
    *":$prefix/bin:"*) ;;
    *) echo "  Add $prefix/bin to PATH to run hookctl by name; the hooks work without that." ;;
esac
echo
"$prefix/bin/hookctl" doctor
