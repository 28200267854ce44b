# Each target sets up .venv first if it is missing or out of date.
CORPUS ?= examples/corpus
OUT ?= out
BIN := .venv/bin
PACKAGES := festoon festoon_core frontend hts_questions labels
PYTHON_VERSION := $(shell cat .python-version)

# The first interpreter that has the version in .python-version; `make PYTHON=...` overrides it.
PYTHON ?= $(shell for candidate in python$(PYTHON_VERSION) python3 python \
		"$$(uv python find $(PYTHON_VERSION) 2>/dev/null)"; do \
	"$$candidate" --version 2>/dev/null | grep -qF "Python $(PYTHON_VERSION)." \
		&& echo "$$candidate" && break; done)

.PHONY: labels test lint

labels: .venv/installed
	$(BIN)/make-labels "$(CORPUS)" -o "$(OUT)"

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/created: .python-version
	$(if $(PYTHON),,$(error Install Python $(PYTHON_VERSION), such as with `uv python install $(PYTHON_VERSION)`, then run make again))
	"$(PYTHON)" -m venv --clear .venv
	touch $@

.venv/installed: .venv/created pyproject.toml
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q $(PACKAGES)
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
