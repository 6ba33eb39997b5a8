PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: setup run test lint

setup: .venv/.synced

run: setup
	$(BIN)/cladesite serve $(ARGS)

test: setup
	$(BIN)/pytest -n 2 $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.synced: uv.lock | $(UV)
	$(UV) sync --frozen --inexact --python .tools/bin/python
	touch $@
