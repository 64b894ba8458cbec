PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint clean

run: .venv/core-installed
	$(BIN)/qttt generate

test: .venv/dev-installed
	$(BIN)/python -m pytest --numprocesses 2 $(PYTEST_ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf .venv build dist qttt.egg-info

# The stamp comes last, so that a failed attempt is cleared away by the next.
.venv/created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "qttt needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/core-installed: setup.cfg requirements.txt .venv/created
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev-installed: setup.cfg requirements.txt .venv/created
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
