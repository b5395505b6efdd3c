name: Real devices

# The runner's Python must already have the framework's build for its device.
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
      # Not a venv, which would not see the framework if the runner's Python is in one too.
      - name: Add the test tools beside the runner's framework
        run: |
          python3 -m pip install --target "$RUNNER_TEMP/tools" pytest hypothesis
          python3 -m pip install --target "$RUNNER_TEMP/tools" --no-deps safetensors
          echo "PYTHONPATH=$RUNNER_TEMP/tools" >> "$GITHUB_ENV"
      - name: Require the device
        run: python3 -c "import os, compat; compat.synchronize(os.environ['DEVICE'])"
      - run: make test-device PYTEST_FLAGS="--compat-backend $COMPAT_BACKEND"
