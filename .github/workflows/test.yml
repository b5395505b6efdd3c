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
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13"]
        frameworks:
          - torch==2.13.0
          - paddlepaddle==3.3.1 setuptools
          - torch==2.13.0 paddlepaddle==3.3.1 setuptools
        include:
          - python: "3.11"
            frameworks: paddlepaddle==2.6.2 setuptools
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install
        env:
          FRAMEWORKS: ${{ matrix.frameworks }}
        run: echo "$FRAMEWORKS" | xargs pip install -e ".[test]"
      - run: python -m pytest -q -n auto
