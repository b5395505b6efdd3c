name: Package

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build the sdist and the wheel, check them, and use them
        run: make test-versions NOX_FLAGS="--sessions package"
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(.venv/bin/python -c 'import compat; print(compat.__version__)')"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: .nox/package/dist/
          include-hidden-files: true
          if-no-files-found: error
