site_name: compat
site_description: Run PyTorch code on PaddlePaddle, unmodified, or write once for both.
theme: readthedocs
exclude_docs: "*.py"
hooks: [docs/reference.py]
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/examples.py]
            heading_level: 3
            show_root_heading: true
            separate_signature: true
            show_root_full_path: false
            show_source: false
            merge_init_into_class: true
            filters: ["!^_"]
nav:
  - Getting started: index.md
  - Adopting torch code: adopting.md
  - Libraries that work: libraries.md
  - Which torch names exist: torch-names.md
  - Porting: porting.md
  - Backends and versions: backends.md
  - Devices: devices.md
  - Memory: memory.md
  - Tensor functions: tensors.md
  - Random numbers: random.md
  - Autograd: autograd.md
  - Models: models.md
  - Optimizers: optimizers.md
  - Data loading: data.md
  - Checkpoints: checkpoints.md
  - Across frameworks: interop.md
  - SciPy and scikit-learn: array-libraries.md
  - Distributed: distributed.md
  - Testing: testing.md
  - Differences: differences.md
  - Limits: limits.md
  - Performance: performance.md
  - Writing a backend: writing-a-backend.md
  - API reference: reference.md
  - Architecture: architecture.md
