# .ci/run on GitHub Actions, with a job for each area.
# This workflow has never been run. test/lint checks it with actionlint.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.area }}
    strategy:
      fail-fast: false
      matrix:
        area: [lint, bench, build, command, core, disk, docs, evp, file]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:12
      # The tests of packages and disks need mount namespaces, FUSE and loop devices.
      options: --privileged --init --volume /dev:/dev
    steps:
      - name: Install what the next two steps need
        run: apt-get update && apt-get install -y bzip2 ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run the checks
        env:
          AREA: ${{ matrix.area }}
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run "$AREA"
