PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: demo test lint format wheel-check

demo: .venv/installed
	$(BIN)/benchwright run configs/quickstart.yaml

test: .venv/installed
	$(BIN)/pytest -n 2

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/python .ci/typecheck.py
	$(BIN)/lint-imports --no-logo

format: .venv/installed
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

wheel-check: .venv/installed
	.ci/check-wheel

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Benchwright needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	@echo "Installing Benchwright into .venv. The first time, this takes a few minutes."
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
