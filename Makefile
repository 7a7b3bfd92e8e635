PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --disable-pip-version-check --progress-bar off --constraint requirements.txt
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
TO_RUN := .venv/installed
TO_DEVELOP := .venv/installed-dev

.PHONY: demo serve test test-long lint install requirements

demo: $(TO_RUN)  ## example data in the browser; try ARGS="--port 9000 --no-browser"
	$(BIN)/labelaudit demo $(ARGS)

serve: $(TO_RUN)
	$(BIN)/labelaudit serve $(ARGS)

test: $(TO_DEVELOP)
	$(PYTEST) -m "not long" $(ARGS)

test-long: $(TO_DEVELOP)
	$(PYTEST) -m long $(ARGS)

lint: $(TO_DEVELOP)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

install: $(TO_DEVELOP)

$(TO_RUN): requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) -e .
	touch $@

$(TO_DEVELOP): requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	touch $@ $(TO_RUN)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("labelaudit needs Python 3.11 to 3.14: try make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

requirements:  ## pin again after editing pyproject.toml; needs `make install` before that
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --quiet -o requirements.txt
