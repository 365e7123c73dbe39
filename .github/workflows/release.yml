# Pushing a tag such as v0.1.0 builds the binaries and drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - name: Test
        run: cargo test --locked
      - name: Pack
        run: scripts/package.sh "$TARGET"
      - name: Install the archive in an empty home
        run: |
          tar -xzf "target/dist/hookctl-$GITHUB_REF_NAME-$TARGET.tar.gz" -C "$RUNNER_TEMP"
          export HOME=$RUNNER_TEMP/home HOOKCTL_HOME=$RUNNER_TEMP/data PATH=/usr/bin:/bin
          "$RUNNER_TEMP/hookctl-$GITHUB_REF_NAME-$TARGET/install.sh"
          hookctl=$HOME/.local/bin/hookctl
          "$hookctl" hook <<< '{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello"}'
          "$hookctl" events --all | grep hello
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*.tar.gz*

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check -- *.sha256
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz ./*.sha256
