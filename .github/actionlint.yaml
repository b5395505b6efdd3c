self-hosted-runner:
  labels: [cuda, xpu]
