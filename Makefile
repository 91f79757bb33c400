PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test lint services faults bench lock schemas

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

# With DATA=FOLDER, pages come from the public sets. Without it, all input is generated.
# All sizes follow RECORDS: 1000 shows quickly that it runs, but is too few to time.
RECORDS ?= 50000
bench: $(INSTALLED)-dev
	$(BIN)/python -m benchmarks.commands $(RECORDS)
	$(BIN)/python -m benchmarks.batches $(RECORDS)
	$(BIN)/python -m benchmarks.known_pages $(DATA) --sites $$(($(RECORDS) / 50))
	$(BIN)/python -m benchmarks.list_pages $(DATA) --stream
	$(BIN)/python -m benchmarks.worker --pages $$(($(RECORDS) * 3 / 50)) --records $$(($(RECORDS) * 2 / 5))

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
