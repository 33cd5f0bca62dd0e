# Each target does all of its own set-up, in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lowest lint names clean

demo: .venv/.installed
	$(BIN)/unwritten demo

test: .venv/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

# The tests that exercise the dependencies, with each at the lowest version that pyproject.toml allows.
LOWEST_TESTS ?= tests/cli/test_verdicts.py tests/designs/test_classifier.py tests/export/test_corners.py \
	tests/formats/test_files.py tests/solving/test_after.py tests/solving/test_text.py \
	$(patsubst %,tests/sheets/test_%.py,colours grids hidden results workbooks) tests/usual/test_month.py

lowest: .venv-lowest/.installed
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 .venv-lowest/bin/pytest -n auto --dist worksteal $(LOWEST_TESTS)

.venv-lowest/.installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	sed -nE 's/.*"([a-z0-9-]+)>=([0-9.]+)".*/\1==\2/p' pyproject.toml | grep -v hatchling >.venv-lowest/pins.txt
	.venv-lowest/bin/pip install --quiet --disable-pip-version-check --no-compile -c .venv-lowest/pins.txt --editable '.[test]'
	touch $@

names: .venv/.installed-dev
	$(BIN)/python tools/calendar_names.py

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src

clean:
	rm -rf .venv .venv-lowest build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "unwritten needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@ .venv/.installed
