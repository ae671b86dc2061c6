PYTHON ?= python3
CONFIG ?= study.toml
# On Linux, PyPI's torch comes with gigabytes of GPU libraries. To do without them:
#   make setup TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=

VENV := .venv/bin/python
INSTALL := $(VENV) -m pip install --quiet

.PHONY: setup test study final report

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 14) or sys.exit("Python 3.11 to 3.14 is needed. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps --index-url $(TORCH_INDEX) '$(shell grep '^torch[^;]*$$' requirements.txt)')
	$(INSTALL) -r requirements.txt
	@touch $@

test: setup
	$(VENV) -m pytest

study: setup
	$(VENV) -m study run --config $(CONFIG)
	$(VENV) -m study report --config $(CONFIG)

final: setup
	$(VENV) -m study run --test --config $(CONFIG)
	$(VENV) -m study report --config $(CONFIG)

report: setup
	$(VENV) -m study report --config $(CONFIG)
