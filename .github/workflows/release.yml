# Builds and tries the program on each system. A tag such as v1.2.0 also makes a release of them.
name: Release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # This is the oldest supported Ubuntu runner, so that the program needs the oldest possible glibc.
          - { system: linux-x86_64, runner: ubuntu-24.04, program: assetc }
          - { system: macos-arm64, runner: macos-15, program: assetc }
          - { system: macos-x86_64, runner: macos-15-intel, program: assetc }
          - { system: windows-x86_64, runner: windows-2025, program: assetc.exe }
    runs-on: ${{ matrix.runner }}
    env:
      PROGRAM: ${{ matrix.program }}
      ARCHIVE: assetc-${{ matrix.system }}.tar.gz
    steps:
      - uses: actions/checkout@v6
      # Each runner already has the C and C++ compilers that some dependencies need.
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          rustup default stable
      - name: Build
        run: cargo build --release --locked
      - name: Try it on the example
        run: |
          "target/release/$PROGRAM" build
          "target/release/$PROGRAM" world verify overworld
          "target/release/$PROGRAM" package --to example.zip
          "target/release/$PROGRAM" package --verify example.zip
      # An artifact would lose the program's permission to run.
      - name: Archive
        run: |
          cp LICENSE README.md target/release
          tar -czf "$ARCHIVE" -C target/release "$PROGRAM" LICENSE README.md
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: ${{ env.ARCHIVE }}
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum assetc-*.tar.gz > SHA256SUMS
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber assetc-*.tar.gz SHA256SUMS
