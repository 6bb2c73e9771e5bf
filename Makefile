PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
# A file's tests stay in one process, so that its fixtures are made once.
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile
# The tests that lean most on other libraries, and one that reaches every algorithm.
QUICK := tests/tables tests/cli tests/store tests/released tests/report/test_page.py \
	tests/estimators tests/server tests/runtime/test_cache.py \
	tests/runtime/test_forks.py tests/runtime/test_without_compiler.py

.PHONY: demo test test-lowest lint bench

demo: .venv/base
	$(BIN)/bateia cluster examples/customers.csv
	$(BIN)/bateia rules examples/bakery.csv --min-support 2% --min-confidence 60%

test: .venv/dev
	$(BIN)/pytest $(PARALLEL)

test-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/pytest $(PARALLEL) $(QUICK)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev .venv/bench: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

$(LOWEST)/installed: pyproject.toml .ci/lowest.py
	$(PYTHON) -m venv --clear $(LOWEST)
	$(PYTHON) .ci/lowest.py > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/pins.txt --editable '.[test]'
	touch $@
