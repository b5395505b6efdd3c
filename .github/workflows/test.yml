name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # the newest releases

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # PyPI's torch is the CUDA build, of several gigabytes. Here pip finds the CPU's, and prefers it.
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  cells:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      cells: ${{ steps.list.outputs.cells }}
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - name: Read the matrix from noxfile.py
        id: list
        env:
          TAG: ${{ github.event_name == 'schedule' && 'weekly' || 'main' }}
        run: |
          cells=$(pipx run nox --list --json --tags "$TAG" | jq -c 'map({session, python})')
          echo "cells=$cells" >> "$GITHUB_OUTPUT"

  test:
    needs: cells
    name: ${{ matrix.session }}
    runs-on: ubuntu-24.04 # later images have no conda, which the cells on torch 2.6 need
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.cells.outputs.cells) }}
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: ${{ matrix.python || '3.11' }}
      - run: pip install nox
      - env:
          SESSION: ${{ matrix.session }}
        run: nox --error-on-missing-interpreters --sessions "$SESSION"

  gpt2:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.11"
      - run: make .venv/ready
      - run: .venv/bin/python -m conformance.gpt2
