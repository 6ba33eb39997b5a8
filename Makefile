PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: setup run test test-packaging lint

setup: .venv/.synced

run: setup
	$(BIN)/cladesite serve $(ARGS)

test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile $(ARGS)

test-packaging: setup
	$(BIN)/pytest -m packaging tests/packaging $(ARGS)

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
	$(BIN)/python -m compileall -q app
	touch $@
