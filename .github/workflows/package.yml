name: Package

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

env:
  # PyPI's torch is the CUDA build, of several gigabytes. Here pip finds the CPU's, and prefers it.
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.11"
      - name: Build the sdist and the wheel, check them, and use them
        run: make test-versions NOX_FLAGS="--sessions package"
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(.venv/bin/python -c 'import compat; print(compat.__version__)')"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: .nox/package/dist/
          include-hidden-files: true
          if-no-files-found: error
