# The steps of .ci/run, as parallel jobs.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.step }}
    strategy:
      fail-fast: false
      matrix:
        step: [test, lint, check-fetch, check-cuda]
    runs-on: ubuntu-latest
    container: ${{ matrix.step == 'check-cuda' && 'nvidia/cuda:13.0.0-devel-ubuntu24.04' || 'debian:12' }}
    timeout-minutes: 60
    env:
      CCACHE_MAXSIZE: 1G
      DEBIAN_FRONTEND: noninteractive
    steps:
      # Without git, the checkout is a plain folder, and the linters could not list its files.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git zstd
      - uses: actions/checkout@v5
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          echo "CCACHE_DIR=$GITHUB_WORKSPACE/build/ccache" >>"$GITHUB_ENV"

      - name: Cache Kokkos
        uses: actions/cache@v4
        with:
          path: |
            build/sources
            build/*/kokkos
            build/*/kokkos-*.stamp
          key: kokkos-${{ matrix.step }}-${{ hashFiles('cmake/distribution_kokkos/*') }}
      - name: Cache compiled files
        uses: actions/cache@v4
        with:
          path: build/ccache
          key: ccache-${{ matrix.step }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.step }}-

      # Runners differ in their CPUs, so `native` could not be cached.
      - run: ./run ${{ matrix.step }} --cpu=x86-64-v3
