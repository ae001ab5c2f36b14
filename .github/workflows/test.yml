# The job for macOS has not yet been run.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install what the actions need
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git curl bzip2 zstd
      - uses: actions/checkout@v5
      # It brings lavapipe and HIP, which Debian 12 has only in versions that are too old.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/weft
          key: linux-${{ github.sha }}
          restore-keys: linux-
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ./dev test

  macos:
    # Its virtual GPU has what Weft needs from this version on.
    runs-on: macos-15
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: |
            ~/Library/Caches/ccache
            ~/Library/Caches/weft
          key: macos-${{ github.sha }}
          restore-keys: macos-
      - run: brew update
      - run: ./dev test
