PYTHON ?= python3
# On Linux, PyPI's torch comes with gigabytes of GPU libraries. To do without them:
#   make setup TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
HW ?= hw1
# The benchmarks to run, if not all.
ONLY ?=

# A second Python can have an environment of its own, beside the first:
#   make setup PYTHON=python3.14 VENV=.venv-3.14
VENV := .venv

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# pip would compile on one core, and each package's own tests too. Some packages hold
# files for another Python, which fail to compile.
COMPILE := $(BIN)/python -m compileall -qq -j0 -x '/site-packages/.*/tests/' $(VENV)/lib || true

.PHONY: setup grade test pytest lint format generate experiments bench

setup: $(VENV)/installed-extra

$(VENV)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -B -m autograder.course.machine
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch)
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

$(VENV)/installed-extra: $(VENV)/installed course.toml
	$(BIN)/python -m autograder.course.packages > $(VENV)/extra.txt
	$(INSTALL) --requirement $(VENV)/extra.txt
	@$(COMPILE)
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed | setup
	$(INSTALL) --editable '.[dev]'
	@$(COMPILE)
	@touch $@

$(VENV)/installed-bench: $(VENV)/installed-dev
	$(INSTALL) --editable '.[bench]'
	@$(COMPILE)
	@touch $@

grade: setup
	$(BIN)/autograder demo --out build/sample

test: $(VENV)/installed-dev
	@$(MAKE) --no-print-directory --jobs=2 lint pytest

pytest: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=2 --dist=loadfile

lint: $(VENV)/installed-dev
	$(BIN)/autograder generate --check
	$(BIN)/black --check --quiet .
	$(BIN)/ruff check --quiet .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/installed-dev
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/black --quiet .

experiments: $(VENV)/installed-dev
	$(BIN)/python -m solutions $(HW)

bench: $(VENV)/installed-bench
	$(BIN)/python -m compileall -q autograder benchmarks coursekit
	$(BIN)/python -m benchmarks $(ONLY)

generate: setup
	$(BIN)/autograder generate
