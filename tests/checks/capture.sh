#!/bin/bash
# Records what real runners print for tiny projects, as RUNNER.txt beside this script.
# Usage: capture.sh RUNNER...   The runner must be on PATH; for the JavaScript ones, NODE_MODULES
# names a node_modules folder that holds them.
#
# Each project has two tests that fail until FIXED is set. A record is "@@ STATE EXIT COMMAND",
# then the output. STATE is red (two tests fail), green, or broken (it does not compile).
set -u
here=$(cd "$(dirname "$0")" && pwd)

put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }

record() {
    local state=$1 fixed='' command output
    [ "$state" = red ] || fixed=1
    for command in "${@:2}"; do
        output=$(FIXED=$fixed bash -c "$command" 2>&1 </dev/null)
        printf '@@ %s %s %s\n%s\n' "$state" $? "$command" "$output"
    done
}

package() {
    put package.json "{\"name\": \"demo\", \"version\": \"1.0.0\", \"scripts\": {\"test\": \"$1\"}}"
    ln -s "$NODE_MODULES" node_modules
}

# The same suite for every JavaScript runner: its first line, and how it asserts.
suites() {
    put test/math.test.js "$1" "describe('math', () => {" "  it('adds', () => { $2(2$3 2); });" \
        "  it('subtracts', () => { $2(process.env.FIXED ? 1 : 0$3 1); });" "});"
    put test/text.test.js "$1" "it('trims', () => { $2(2$3 2); });" \
        "it('splits words', () => { $2(process.env.FIXED ? 1 : 0$3 1); });"
}

rust_project() {
    local check='assert_ne!(std::env::var("FIXED").unwrap(), "")'
    put Cargo.toml '[package]' 'name = "demo"' 'version = "0.1.0"' 'edition = "2021"'
    put src/lib.rs '#[cfg(test)] mod math {' '#[test] fn adds() {}' "#[test] fn subtracts() { $check }" '}'
    put tests/text.rs '#[test] fn trims() {}' "#[test] fn splits() { $check }"
}

capture_cargo() {
    rust_project
    put Makefile 'test:' $'\tcargo test'
    record red 'cargo test' 'cargo test --no-fail-fast' 'cargo test -q' 'cargo test --color always -- --color always' \
        'cargo test 2>&1 | tail -4' 'cargo test 2>&1 | tail -8' 'cargo test 2>&1 | head -7' \
        'cargo test 2>&1 | head -4' 'cargo test 2>&1 | grep FAILED' 'cargo test adds' 'cargo test nothing' \
        'cargo test --test text' 'cargo test -- --nocapture' 'make test' 'cargo build'
    record green 'cargo test' 'cargo test -q' 'cargo test 2>&1 | tail -4' 'cargo test 2>&1 | grep "test result"' \
        'cargo test subtracts' 'cargo test --lib' 'cargo test -q --test text' 'cargo test -- --skip splits' \
        'make test' 'cargo check -q' 'cargo clippy -- -D warnings' 'cargo build && cargo test' 'cargo test --no-run'
    echo 'pub fn one() -> u8 { return 1; }' >>src/lib.rs
    record broken 'cargo clippy --all-targets -- -D warnings' 'cargo fmt --check'
    echo 'pub fn two() -> u8 { "2" }' >>src/lib.rs
    record broken 'cargo test' 'cargo build' 'cargo check --message-format short' 'cargo test 2>&1 | tail -3'
}

capture_nextest() {
    rust_project
    record red 'cargo nextest run --no-fail-fast' 'cargo nextest run -j1' 'cargo nextest run --no-fail-fast 2>&1 | tail -4' \
        'cargo nextest run nothing'
    record green 'cargo nextest run' 'cargo nextest run subtracts'
}

capture_pytest() {
    put tests/test_math.py 'import os' 'def test_adds(): pass' 'class TestMath:' \
        '    def test_subtracts(self): assert os.environ["FIXED"]'
    put tests/test_text.py 'import os, pytest' '@pytest.mark.parametrize("text", ["a", "a - b"])' \
        'def test_splits(text): assert text == "a" or os.environ["FIXED"]'
    record red pytest 'pytest -q' 'pytest -v' 'pytest -x' 'pytest -qq' 'pytest --color=yes' 'pytest -rN' 'pytest -n2 -v' \
        'pytest | tail -2' 'pytest -v | head -10' 'pytest | grep FAILED' 'pytest -k adds' 'pytest -k nothing' \
        'python -m pytest tests/test_text.py' 'pytest --collect-only -q' 'pytest tests/none.py'
    record green pytest 'pytest -q | tail -1' 'pytest -qq' 'pytest tests/test_math.py' 'pytest -k "splits or adds"' \
        'pytest tests/test_math.py::TestMath' 'cd tests && pytest -q test_text.py'
    echo 'import missing' >>tests/test_text.py
    record broken pytest 'pytest -q | tail -4'
}

capture_unittest() {
    put tests/__init__.py ''
    put tests/test_math.py 'import os, unittest' 'class Math(unittest.TestCase):' '    def test_adds(self): pass' \
        '    def test_subtracts(self): self.assertTrue(os.environ["FIXED"])'
    put tests/test_text.py 'import os, unittest' 'class Text(unittest.TestCase):' \
        '    def test_splits(self): os.environ["FIXED"][0]'
    local run='python -m unittest'
    record red "$run" "$run -v" "$run -f" "$run 2>&1 | tail -3" "$run -k adds" "$run -k nothing"
    record green "$run" "$run discover -s tests -t . -v" "$run tests.test_math" "$run tests/test_text.py"
    echo 'import missing' >>tests/test_text.py
    record broken "$run"
}

capture_jest() {
    package jest
    suites '' expect ').toBe('
    sed -i 's/toBe( /toBe(/' test/*
    record red 'npx jest' 'npm test' 'npx jest --verbose' 'npx jest --colors' 'npx jest -i --bail' 'npm test 2>&1 | tail -6' \
        'npx jest -t adds' 'npx jest -t nothing' 'npx jest nothing' 'npx jest math'
    record green 'npx jest' 'npm test' 'npm test -- text' 'npx jest -t subtracts' 'npx jest 2>&1 | tail -5'
    echo 'require("./missing");' >>test/text.test.js
    record broken 'npx jest'
}

capture_vitest() {
    package 'vitest run'
    suites "import { describe, it, expect } from 'vitest';" expect ').toBe('
    record red 'npx vitest run' 'npm test' 'npx vitest run --reporter verbose' 'FORCE_COLOR=1 npx vitest run' \
        'npx vitest run 2>&1 | tail -6' 'npx vitest run -t adds' 'npx vitest run -t nothing' 'npx vitest run nothing'
    record green 'npx vitest run' 'npm test' 'npx vitest run test/text.test.js' 'npx vitest run -t subtracts'
    echo 'import "./missing";' >>test/text.test.js
    record broken 'npx vitest run'
}

capture_node() {
    package 'node --test'
    suites "const { describe, it } = require('node:test'), assert = require('assert');" assert.equal ,
    record red 'node --test' 'npm test' 'node --test --test-reporter spec' 'node --test | tail -9' \
        'node --test --test-name-pattern adds' 'node --test --test-name-pattern nothing'
    record green 'node --test' 'node --test --test-reporter spec' 'node --test test/text.test.js'
    echo 'require("./missing");' >>test/text.test.js
    record broken 'node --test'
}

capture_mocha() {
    package mocha
    suites "const assert = require('assert');" assert.equal ,
    record red 'npx mocha' 'npm test' 'npx mocha -g nothing'
    record green 'npx mocha' 'npx mocha -g subtracts'
}

capture_bun() {
    package 'bun test'
    suites "import { describe, it, expect } from 'bun:test';" expect ').toBe('
    PATH=$NODE_MODULES/.bin:$PATH record red 'bun test' 'bun test -t adds'
    PATH=$NODE_MODULES/.bin:$PATH record green 'bun test' 'bun test text'
}

capture_tsc() {
    package 'tsc --noEmit'
    put tsconfig.json '{"compilerOptions": {"strict": true, "types": []}, "include": ["src"]}'
    put src/a.ts 'export const a: number = 1;'
    record green 'npx tsc --noEmit' 'npx tsc --noEmit | head -20' 'npm test'
    put src/b.ts 'export const b: number = "2";' 'missing();'
    record broken 'npx tsc --noEmit' 'npx tsc --noEmit --pretty' 'npx tsc --noEmit | tail -1' 'npm test' \
        'npx tsc --noEmit | grep a.ts'
}

capture_go() {
    local check='if os.Getenv("FIXED") == "" { t.Error("wrong") }'
    put go.mod 'module example.com/demo' 'go 1.21'
    put calc/calc.go 'package calc'
    put calc/calc_test.go 'package calc' 'import ("os"; "testing")' 'func TestAdds(t *testing.T) {}' \
        "func TestSubtracts(t *testing.T) { $check }"
    put text/text.go 'package text'
    put text/text_test.go 'package text' 'import ("os"; "testing")' \
        "func TestSplits(t *testing.T) { t.Run(\"two words\", func(t *testing.T) { $check }) }"
    record red 'go test ./...' 'go test -v ./...' 'go test ./... | tail -3' 'go test ./... | grep FAIL' \
        'go test -run Adds ./...' 'go test -run Nothing ./...' 'cd calc && go test'
    record green 'go test ./...' 'go test -v ./...' 'go test ./text' 'go test ./... -run TestSubtracts' \
        'cd calc && go test' 'go build ./...' 'go vet ./...'
    echo 'var n int = "2"' >>text/text.go
    record broken 'go test ./...' 'go build ./...' 'go vet ./...'
}

capture_rspec() {
    put spec/math_spec.rb 'describe "math" do' 'it("adds") { expect(2).to eq 2 }' \
        'it("subtracts") { expect(ENV["FIXED"]).to eq "1" }' end
    put spec/text_spec.rb 'describe "text" do' 'it("splits") { expect(ENV["FIXED"]).to eq "1" }' end
    record red rspec 'rspec -e nothing'
    record green rspec 'rspec spec/text_spec.rb'
}

capture_mix() {
    local check='assert System.get_env("FIXED") == "1"'
    put mix.exs 'defmodule Demo.MixProject do' 'use Mix.Project' 'def project, do: [app: :demo, version: "0.1.0"]' end
    put test/test_helper.exs 'ExUnit.start()'
    put test/math_test.exs 'defmodule MathTest do' 'use ExUnit.Case' 'test "adds", do: assert(true)' \
        "test \"subtracts\", do: ($check)" end
    put test/text_test.exs 'defmodule TextTest do' 'use ExUnit.Case' "test \"splits\", do: ($check)" end
    record red 'mix test' 'mix test test/math_test.exs:3'
    record green 'mix test' 'mix test test/text_test.exs'
}

for runner in "$@"; do
    project=$(mktemp -d)
    (cd "$project" && "capture_$runner") |
        sed -e "s|$project|/home/dev/project|g" -e "s|${NODE_MODULES:-/none/}|/home/dev/project/node_modules|g" \
            -e "s|$HOME/[^ \"]*/lib/|/usr/lib/|g" -e "s|$(dirname "$(command -v python)")|/usr/bin|g" >"$here/$runner.txt"
    rm -rf "$project"
done
