#!/bin/sh
# Runs each fuzz target for a while, from seeds that the tests have. Needs cargo-fuzz.
# Usage: .fuzz/run.sh [SECONDS [TARGET...]]
# The folder is hidden because `cargo install --git` refuses a repository with two programs in view.
set -eu
cd "$(dirname "$0")/.."
seconds=${1:-300}
[ $# -eq 0 ] || shift
# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(cargo fuzz list --fuzz-dir .fuzz)

# Cuts files into seeds of some lines each.
pieces() {
    lines=$1
    shift
    cat "$@" | split -a 4 -l "$lines" - "$corpus/seed-"
}

seed() {
    case $1 in
    hook) pieces 6 tests/recordings/*.jsonl ;;
    transcript) pieces 8 tests/transcripts/*.jsonl .fuzz/seeds/rollout.jsonl ;;
    secrets) pieces 4 src/redact/secrets/table.rs src/redact/secrets/tests.rs ;;
    shell) awk -v to="$corpus/seed-" '
        sub(/^@@ [^ ]+ [^ ]+ /, "") { close(to n); n++; printf "%s%c", $0, 0 > (to n); next }
        n { print > (to n) }' tests/checks/*.txt ;;
    words) pieces 12 README.md docs/briefing.md src/redact/withhold/tests.rs ;;
    arguments) pieces 8 docs/configuration.md && for typed in '"a b" retry* src/a.rs' '3 days ago' \
        '2026-01-01 09:00' 'https://me:pw@example.com:1/a.git' 's_7c01/c_3/t_1767225600'; do
        printf '%s\0retryCount a b' "$typed" >"$corpus/seed-${#typed}"
    done ;;
    breadcrumb) echo s_7c01d2aa/c_3/g_9e41b07/p_50f3c6d1/t_20260101_0900 >"$corpus/seed" ;;
    exchange) pieces 60 docs/formats.md && pieces 2 tests/frozen/events.jsonl ;;
    documents) pieces 40 docs/*.md ;;
    settings) cp hooks/hooks.json "$corpus" && echo '{"a": 1, /* b */ "hooks": {}}' >"$corpus/seed" ;;
    pages)
        split -b 4096 tests/frozen/events.db "$corpus/seed-"
        store=$(mktemp -d)
        echo '{"session_id": "s"}' | HOOKCTL_HOME=$store cargo run -q -- hook
        head -c 8192 "$store/events.db-wal" >"$corpus/seed-wal"
        rm -r "$store"
        ;;
    esac
}

for target; do
    corpus=.fuzz/corpus/$target
    [ -d "$corpus" ] || { mkdir -p "$corpus" && seed "$target"; }
    # Without a sanitizer it needs no nightly compiler, and the parsers have no unsafe code.
    cargo fuzz run --fuzz-dir .fuzz --sanitizer none --codegen-units 16 "$target" -- \
        -max_total_time="$seconds" -max_len=8192 -len_control=0 -timeout=20
done
