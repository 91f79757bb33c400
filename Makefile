PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test lint services faults lock schemas

demo: $(INSTALLED)
	@$(BIN)/python examples/demo/show.py

test: $(INSTALLED)-dev
	$(BIN)/pytest

lint: $(INSTALLED)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

services: $(INSTALLED)-dev
	$(BIN)/python -m tests.support.services

faults: $(INSTALLED)-dev
	$(BIN)/python -m tests.faults

schemas: $(INSTALLED)
	$(BIN)/python -m pagefold.schemas.json_schema

lock: $(INSTALLED)-dev
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(INSTALLED)-dev: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
