# Each target sets up its own environment in .venv. It needs Python 3.10 to 3.13.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench test-versions test-device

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

# This one runs in your own environment, which has the framework build for your card:
# install compat into it first, with: pip install -e ".[test]"
test-device:
	$(PYTHON) -m compat
	$(PYTHON) -m pytest -q --devices-only --tb=line $(PYTEST_FLAGS)

.venv/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
