name: Array API standard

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
  official-suite:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        backend: [torch, paddle]
    steps:
      - uses: actions/checkout@v4
        with:
          path: compat
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: data-apis/array-api-tests
          ref: 55fcc60179efa2680ddd6cd926ddf17b83530e2b
          submodules: true
          path: array-api-tests
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install ./compat torch==2.13.0 paddlepaddle==3.3.1 setuptools -r array-api-tests/requirements.txt
      - env:
          BACKEND: ${{ matrix.backend }}
        run: compat/conformance/run "$BACKEND" array-api-tests
