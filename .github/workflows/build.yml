name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, check: .ci/run }
          - { os: ubuntu-24.04-arm, check: cargo xtask test }
          - { os: windows-latest, check: cargo xtask test }
          - { os: macos-latest, check: cargo xtask test }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - uses: Swatinem/rust-cache@v2
        with:
          # Godot and its export template.
          cache-directories: |
            ~/.cache/kcc
            ~/Library/Caches/kcc
            ~/AppData/Local/kcc
      - run: ${{ matrix.check }}

  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04, target: aarch64-unknown-linux-gnu }
          # The image has the NDK, and sets ANDROID_NDK_HOME.
          - { os: ubuntu-24.04, target: aarch64-linux-android }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: windows-latest, target: aarch64-pc-windows-msvc }
          - { os: macos-latest, target: universal2-apple-darwin, rust: aarch64-apple-darwin x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - run: rustup target add ${{ matrix.rust || matrix.target }}
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.target }}
      - if: endsWith(matrix.target, '-linux-gnu')
        uses: mlugg/setup-zig@v2
        with:
          version: 0.15.2
      - if: endsWith(matrix.target, '-linux-gnu')
        run: pipx install cargo-zigbuild==0.24.1 --pip-args=--no-deps
      - run: cargo xtask build --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.target }}
          path: addons/kcc/bin
          if-no-files-found: error

  package:
    needs: library
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    env:
      TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - uses: actions/download-artifact@v5
        with:
          pattern: library-*
          path: addons/kcc/bin
          merge-multiple: true
      - run: cargo xtask package --no-build --complete ${TAG:+--tag "$TAG"}
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: target/kcc-*.zip
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: package
      # A release that was made on the website exists already.
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
      - run: gh release upload "$GITHUB_REF_NAME" kcc-*.zip --clobber
