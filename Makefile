PYTHON ?= python3
PORT ?= 8000
TORCH ?= torch==2.13.0
VENV ?= .venv
BIN := $(VENV)/bin

# Without cached bytecode, every command that a test starts takes seconds longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test install install-dev install-extras lint pins translations

run: install
	@exec $(BIN)/picturable serve --port $(PORT)

# On two cores, a third process costs more in switching and loading than it saves in waiting.
test: install-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

install: $(VENV)/installed
install-dev: $(VENV)/installed-dev
install-extras: $(VENV)/installed-extras

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Picturable needs Python 3.11 to 3.14, not %d.%d. Try: make run PYTHON=python3.13" % sys.version_info[:2])'
	@$(PYTHON) -m venv $(VENV)

$(VENV)/installed: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing into $(VENV). The first time takes a few minutes."
	@$(BIN)/pip install --quiet --no-deps --requirement requirements.txt --editable .
	@$(BIN)/python -m picturable.text.spacy_models
	@touch $@

# uv is many times quicker than pip, but does not read pip's settings, so users' installs keep pip.
$(VENV)/installed-dev: requirements.txt requirements-dev.txt pyproject.toml | $(BIN)/pip
	@$(BIN)/pip install --quiet --constraint requirements-dev.txt uv
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --editable . \
		--requirement requirements.txt --requirement requirements-dev.txt
	@$(BIN)/python -m picturable.text.spacy_models
	@touch $(VENV)/installed $@

# PyTorch's own needs depend on the machine, so pip is left to find them. The tests of llm ask a
# real server, which is that of the transformers library.
$(VENV)/installed-extras: $(VENV)/installed
	@$(BIN)/pip install --quiet $(PIP_OPTIONS) --constraint requirements.txt $(TORCH) \
		--editable '.[keybert,yake]' 'transformers[serving]'
	@touch $@

# Loading the settings creates a home folder, so the checks get one of their own.
lint translations: export PICTURABLE_HOME := $(CURDIR)/$(VENV)/lint-home
lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/picturable makemigrations --check --dry-run

# This needs GNU gettext. The compiled files are committed, so that users do not.
EXTRACT := $(BIN)/picturable makemessages --all --no-location --no-obsolete --no-wrap --ignore tests
translations: install-dev
	$(EXTRACT)
	$(EXTRACT) --domain djangojs
	$(BIN)/picturable compilemessages --ignore '.*'

COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins"
pins: install-dev
	$(COMPILE) pyproject.toml --output-file requirements.txt
	$(COMPILE) --group dev --constraint requirements.txt --output-file requirements-dev.txt
