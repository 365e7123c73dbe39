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
      - name: Build
        run: cargo build --locked --release --target "$TARGET"
      - name: Try it in an empty home
        run: |
          hookctl=$PWD/target/$TARGET/release/hookctl
          test "$("$hookctl" --version)" = "hookctl ${GITHUB_REF_NAME#v}"
          export HOME=$RUNNER_TEMP/home HOOKCTL_HOME=$RUNNER_TEMP/data
          "$hookctl" install
          "$hookctl" hook <<< '{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello"}'
          "$hookctl" events --all | grep hello
          "$hookctl" doctor
      - name: Pack
        run: |
          name=hookctl-$GITHUB_REF_NAME-$TARGET
          mkdir "$name"
          cp "target/$TARGET/release/hookctl" docs/hookctl.1 README.md LICENSE "$name"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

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
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
