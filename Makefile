PYTHON ?= python3
# On Linux, PyPI's torch comes with gigabytes of GPU libraries. To do without them:
#   make setup TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
HW ?= hw1
# The benchmarks to run, if not all.
ONLY ?=

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: setup grade test lint format generate experiments bench

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch)
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	@touch $@

.venv/installed-bench: .venv/installed-dev
	$(INSTALL) --editable '.[bench]'
	@touch $@

grade: setup
	rm -rf build/sample
	$(BIN)/autograder demo --out build/sample

test: lint
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=2 --dist=loadfile

lint: .venv/installed-dev
	$(BIN)/autograder generate --check
	$(BIN)/black --check --quiet .
	$(BIN)/ruff check --quiet .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/black --quiet .

experiments: .venv/installed-dev
	$(BIN)/python -m solutions $(HW)

bench: .venv/installed-bench
	$(BIN)/python -m compileall -q autograder benchmarks coursekit
	$(BIN)/python -m benchmarks $(ONLY)

generate: setup
	$(BIN)/autograder generate
