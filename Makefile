PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test validate lint reference wheel-check floors-check

demo: .venv/installed
	$(BIN)/plantednet run examples/demo.toml --out demo

test: .venv/installed-dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not slow"

# The long tests: the generators' statistics, and whole runs that are killed, edited or clustered.
validate: .venv/installed-dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m slow

reference: .venv/installed
	$(BIN)/python docs/make_reference.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the built wheel away from the checkout and runs the main job there.
wheel-check: .venv/installed-dev
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/python -m build --wheel --outdir "$$away" . >/dev/null; \
	cp examples/smoke.toml "$$away"; cd "$$away"; \
	$(PYTHON) -m venv env; env/bin/pip install -q *.whl; \
	env/bin/plantednet run smoke.toml --out results; test -s results/report.html

# Runs the main job with the lowest version of each dependency that pyproject.toml allows.
floors-check: .venv/installed-dev
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/uv venv -q --python $(BIN)/python "$$away/env"; \
	$(BIN)/uv pip install --python "$$away/env" --resolution lowest-direct -r pyproject.toml .; \
	cp examples/smoke.toml "$$away"; cd "$$away"; \
	env/bin/plantednet run smoke.toml --out results; test -s results/report.html

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ .venv/installed
