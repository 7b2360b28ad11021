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
  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest image, because the library needs a glibc as new as the one that it was built on.
          - { os: ubuntu-22.04, check: .ci/run }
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
      - name: Build and test
        run: ${{ matrix.check }}
      - name: Add Intel Macs to the library
        if: runner.os == 'macOS'
        run: |
          rustup target add x86_64-apple-darwin
          cargo build --release --locked --package kcc-godot --target x86_64-apple-darwin
          lipo -create -output addons/kcc/bin/libkcc_godot.dylib \
            target/release/libkcc_godot.dylib target/x86_64-apple-darwin/release/libkcc_godot.dylib
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ runner.os }}
          path: addons/kcc/bin
          if-no-files-found: error

  package:
    needs: library
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - uses: actions/download-artifact@v5
        with:
          pattern: library-*
          path: addons/kcc/bin
          merge-multiple: true
      - run: cargo xtask package --no-build --output kcc.zip
      # An artifact is zipped on download, so this keeps it from being a zip inside a zip.
      - run: unzip -q kcc.zip -d package
      - uses: actions/upload-artifact@v4
        with:
          name: kcc
          path: package
          include-hidden-files: true
          if-no-files-found: error
