PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
# A file's tests stay in one process, so that its fixtures are made once.
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile
QUICK := -m 'not slow' --hypothesis-profile quick
# The tests that compare each kernel with its slow twin.
KERNELS := tests/association tests/clustering tests/test_metrics.py tests/runtime/test_bounds.py
# The tests that lean most on other libraries, and one that reaches every algorithm.
ON_LIBRARIES := tests/tables tests/cli tests/store tests/report/test_page.py tests/estimators \
	tests/server tests/runtime tests/sql tests/clustering/test_methods.py

.PHONY: demo quick test test-bounds test-lowest lint docs bench

demo: .venv/base
	$(BIN)/bateia cluster examples/customers.csv
	$(BIN)/bateia rules examples/bakery.csv --min-support 2% --min-confidence 60%

# It lists its slowest tests, so that one which needs the mark `slow` is soon seen.
quick: .venv/dev
	$(BIN)/pytest $(PARALLEL) $(QUICK) --durations 5

test: .venv/dev
	$(BIN)/pytest $(PARALLEL)

# The setting is part of the kernel cache's key, so checked and unchecked code never mix.
test-bounds: .venv/dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest $(PARALLEL) --hypothesis-profile quick $(KERNELS)

test-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/pytest $(PARALLEL) $(QUICK) $(ON_LIBRARIES)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a site, in site/. A broken link or a page left out of mkdocs.yml fails it.
docs: .venv/dev
	$(BIN)/mkdocs build --strict

bench: .venv/bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev .venv/bench: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PIP_FLAGS) --editable '.[$*]'
	touch $@

$(LOWEST)/installed: pyproject.toml .ci/lowest.py
	$(PYTHON) -m venv --clear $(LOWEST)
	$(PYTHON) .ci/lowest.py > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --quiet --no-compile --constraint $(LOWEST)/pins.txt --editable '.[test]'
	touch $@
