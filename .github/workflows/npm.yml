# Builds the npm packages' tarballs, with an addon for each system, when a version is tagged. It publishes nothing.
name: npm

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  addon:
    strategy:
      matrix:
        # The oldest Linux that is offered, since the addon needs its glibc or a later one.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15-intel, macos-15, windows-2022]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup default 1.95.0
      - run: cargo xtask package --node
      - run: node --test packages/tickwind/test/world.test.mjs packages/tickwind/test/play.test.mjs
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.runner }}
          path: packages/tickwind/engine/*.node

  tarballs:
    needs: addon
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup default 1.95.0
      - uses: actions/download-artifact@v4
        with:
          pattern: addon-*
          merge-multiple: true
          path: packages/tickwind/engine
      - run: cargo xtask package
      - uses: actions/upload-artifact@v4
        with:
          name: tarballs
          path: target/npm/*.tgz
