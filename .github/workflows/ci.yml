name: CI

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
  checks:
    runs-on: ubuntu-24.04
    # The checks are tied to Debian 12's clang-format and clang-tidy.
    container:
      image: debian:12
      # ThreadSanitizer turns address randomisation off, which the default profile forbids.
      options: --shm-size 1g --security-opt seccomp=unconfined
    timeout-minutes: 180
    steps:
      # Without git, the checkout would be a plain folder, whose files .ci/run cannot list.
      - name: Install git
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - run: .ci/run
