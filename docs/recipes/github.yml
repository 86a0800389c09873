# Save as .github/workflows/assets.yml. assetc's docs/ci.md lists the variables and secrets to set.
name: Assets

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Only a project with models needs this file.
  ASSETC_BLENDER: ci/blender.sh
  ASSETC_REMOTE_CACHE: ${{ vars.ASSETC_REMOTE_CACHE }}
  ASSETC_REMOTE_READ_ONLY: ${{ github.event_name == 'pull_request' }}
  AWS_REGION: ${{ vars.AWS_REGION }}
  AWS_ENDPOINT_URL: ${{ vars.AWS_ENDPOINT_URL }}

jobs:
  # Compiles assetc once for each of its commits, and hands it to the other jobs.
  install:
    runs-on: ubuntu-24.04
    steps:
      - id: source
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.ASSETC_REPOSITORY }}
          ref: ${{ vars.ASSETC_REF }}
          path: assetc-source
      - id: cache
        uses: actions/cache@v4
        with:
          path: .tools
          key: assetc-ubuntu-24.04-${{ steps.source.outputs.commit }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --path assetc-source --root .tools
      - uses: actions/upload-artifact@v4
        with:
          name: assetc
          path: .tools/bin/assetc
          include-hidden-files: true

  shard:
    # A pull request may not write to the cache, so its shards' work would be lost.
    if: github.event_name != 'pull_request'
    needs: install
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/download-artifact@v4
        with:
          name: assetc
          path: .tools/bin
      - run: |
          chmod +x .tools/bin/assetc
          .tools/bin/assetc build --profile release --shard "$SHARD/$SHARDS"
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
          ASSETC_REMOTE_TOKEN: ${{ secrets.ASSETC_REMOTE_TOKEN }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}

  package:
    # It builds whatever the shards did not, so it runs even if they were skipped.
    if: ${{ !cancelled() && needs.install.result == 'success' }}
    needs: [install, shard]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/download-artifact@v4
        with:
          name: assetc
          path: .tools/bin
      - run: |
          chmod +x .tools/bin/assetc
          .tools/bin/assetc package --to game.zip
        env:
          ASSETC_REMOTE_TOKEN: ${{ secrets.ASSETC_REMOTE_TOKEN }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      - uses: actions/upload-artifact@v4
        with:
          name: game
          path: game.zip
