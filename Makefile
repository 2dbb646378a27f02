PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint reference benchmark

run: .venv/.installed
	$(BIN)/python -m mas.run scenarios/ipd_triangle.yaml

test: .venv/.installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.installed
	$(BIN)/python -m mas.reference docs

benchmark: .venv/.installed-peers
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@ .venv/.installed
