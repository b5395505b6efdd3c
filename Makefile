# Each target sets up its own environment in .venv. It needs Python 3.10 to 3.13.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench test-versions test-device budgets

demo: .venv/ready
	$(BIN)/python examples/side_by_side.py

test: .venv/ready
	$(BIN)/python -m pytest -q -n auto $(PYTEST_FLAGS)

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mypy tests/user_program.py
	$(BIN)/pyright --pythonpath $(BIN)/python

docs: .venv/ready
	$(BIN)/mkdocs build --strict

bench: .venv/ready
	OMP_NUM_THREADS=1 $(BIN)/python benchmarks/run.py $(BENCH_FLAGS)

test-versions: .venv/ready
	$(BIN)/nox $(or $(NOX_FLAGS),--tags main)

# Records how many kernels and host transfers each function takes on the simulated accelerators.
budgets: .venv/ready
	for backend in torch paddle; do for profile in cuda xpu; do \
		COMPAT_RECORD_BUDGETS=1 $(BIN)/python -m pytest -q tests/simulators/test_budgets.py \
			--simulator $$backend:$$profile --compat-backend $$backend || exit; \
	done; done

# This one runs in your own environment, which has the framework's build for your device. It needs
# pytest and hypothesis there, but no network, and compat need not be installed. TF32 is turned off,
# since results are compared with the CPU's.
test-device: export PYTHONPATH := $(CURDIR)$(if $(PYTHONPATH),:$(PYTHONPATH))
test-device: export OMP_NUM_THREADS := 1
test-device: export NVIDIA_TF32_OVERRIDE := 0
test-device:
	$(PYTHON) -u -m pytest -p no:compat -p compat._pytest_plugin -p tests.device_report \
		-q -rN --devices-only --tb=short $(PYTEST_FLAGS)

.venv/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
