PYTHON ?= python3
PORT ?= 8000
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: run test install install-dev install-vision lint pins

run: install
	@exec $(BIN)/picturable serve --port $(PORT)

test: install-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

install: .venv/installed
install-dev: .venv/installed-dev
install-vision: .venv/installed-vision

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Picturable needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing into .venv. The first time takes a few minutes."
	@$(BIN)/pip install --quiet --no-deps --requirement requirements.txt --editable .
	@$(BIN)/python -m picturable.text.english_model
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	@$(BIN)/pip install --quiet --no-deps --requirement requirements-dev.txt
	@touch $@

# PyTorch's own needs depend on the machine, so pip is left to find them.
.venv/installed-vision: .venv/installed
	@$(BIN)/pip install --quiet --constraint requirements.txt $(TORCH) --editable '.[vision]'
	@touch $@

# Loading the settings creates a home folder, so the checks get one of their own.
lint: export PICTURABLE_HOME := $(CURDIR)/.venv/lint-home
lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/picturable makemigrations --check --dry-run

COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins"
pins:
	$(COMPILE) pyproject.toml --output-file requirements.txt
	$(COMPILE) --group dev --constraint requirements.txt --output-file requirements-dev.txt
