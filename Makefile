PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint clean

run: .venv/core-installed
	$(BIN)/qttt generate

test: .venv/dev-installed
	$(BIN)/python -m pytest $(PYTEST_ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf .venv build dist qttt.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core-installed: setup.cfg requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev-installed: setup.cfg requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
