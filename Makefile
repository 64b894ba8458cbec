PYTHON ?= python3
BIN := .venv/bin
# A process for each core. Each has its own fixtures to make, so more than eight gain little.
IN_PARALLEL := --numprocesses auto --maxprocesses 8 --dist worksteal
NEW_ENOUGH := import sys; sys.version_info >= (3, 11) or sys.exit("qttt needs Python 3.11 or newer: try make PYTHON=python3.11")

# The tests start qttt hundreds of times, and would otherwise compile it each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all test-firefox test-windows test-oldest test-newest lint lint-all clean

run: .venv/core-installed
	$(BIN)/qttt generate

test: .venv/test-installed
	$(BIN)/python -m pytest $(IN_PARALLEL) --quick $(PYTEST_ARGS)

test-all: .venv/dev-installed
	$(BIN)/python -m pytest $(IN_PARALLEL) $(PYTEST_ARGS)

test-firefox: .venv/dev-installed
	$(BIN)/python -m pytest --numprocesses 2 --no-skips --browser firefox -m browser tests/exports

test-windows: .venv/created
	.ci/windows

test-oldest: .venv/created
	.ci/oldest

test-newest: .venv/created
	.ci/newest

# The types of neural/ cannot be checked without torch, which takes minutes to install.
lint: .venv/lint-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --exclude qttt/neural/ --follow-imports silent

lint-all: lint .venv/dev-installed
	$(BIN)/mypy

clean:
	rm -rf .venv build dist qttt.egg-info

# A .venv that a failed attempt left without pip, or with too old a Python, is made again.
.venv/created:
	@$(BIN)/python -c 'import pip; $(NEW_ENOUGH)' 2>/dev/null || \
		{ $(PYTHON) -c '$(NEW_ENOUGH)' && $(PYTHON) -m venv --clear .venv; }
	@touch $@

.venv/core-installed: setup.cfg requirements.txt .venv/created
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Most of these packages' modules are never imported, and compiling them all takes minutes.
.venv/test-installed .venv/lint-installed .venv/dev-installed: .venv/%-installed: setup.cfg requirements.txt .venv/created
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	touch $@
