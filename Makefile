PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint bench drill constraints

run: $(READY)
	$(BIN)/nuntius demo $(if $(PORT),--port $(PORT))

# Runs every test once. ARGS=--all-databases also repeats the tests of the service on PostgreSQL.
# A test spends half of its time waiting for sockets and workers, so six keep two cores busy.
test: $(READY)
	@$(BIN)/python -m compileall -q nuntius
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 6 --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(READY)
	$(BIN)/python -m bench $(ARGS)

drill: $(READY)
	$(BIN)/python -m tests.drill $(ARGS)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Nuntius needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt
