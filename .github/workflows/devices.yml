name: Real devices

# The runner's Python must already have the framework's build for its card.
on:
  workflow_dispatch:
    inputs:
      device:
        description: The label of the self-hosted runner
        type: choice
        options: [cuda, xpu]
      backend:
        description: The framework to test
        type: choice
        options: [torch, paddle]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ inputs.device }}

jobs:
  device:
    runs-on: [self-hosted, "${{ inputs.device }}"]
    timeout-minutes: 30
    env:
      COMPAT_BACKEND: ${{ inputs.backend }}
      DEVICE: ${{ inputs.device }}
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - name: Install beside the runner's framework
        run: |
          python3 -m venv --system-site-packages "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install -e ".[test]"
          echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH"
      - name: Require the card
        run: python3 -c "import os, compat; compat.synchronize(os.environ['DEVICE'])"
      - run: make test-device PYTEST_FLAGS="--compat-backend $COMPAT_BACKEND"
