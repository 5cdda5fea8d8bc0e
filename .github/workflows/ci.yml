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
  everything:
    name: Lint, tests, sandboxes and agents
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - name: Allow the user namespaces that bubblewrap needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Offer the runner's Chrome as chromium
        run: command -v chromium || sudo ln -s "$(command -v google-chrome)" /usr/local/bin/chromium
      - run: .ci/run

  installed:
    name: The wheel on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - name: Build the wheel, and install it with no extras
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          python -m pip install --constraint requirements.txt dist/*.whl
      - name: Run it outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          assay demo --out demo
          assay verify demo
          assay init pipeline
          assay pipeline run --cases-dir examples/pipeline/cases
      - name: Test
        env:
          # For the files that the tests write. The step above ran in the system's own encoding.
          PYTHONUTF8: "1"
        run: |
          python -m pip install --requirement requirements.txt
          python -m pytest -q -n auto
