PYTHON ?= python3
BIN := .venv/bin

# Compiling every installed library would take minutes, so Python compiles each on first use.
# It must be free to keep the result, or every process that a test starts compiles it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: submission test bench

submission: .venv/base.done
	$(BIN)/rps build -o submission.py
	$(BIN)/rps check submission.py
	$(BIN)/rps evaluate submission.py --against kaggle --games 2

test: .venv/test.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto -rs

bench: .venv/test.done
	$(BIN)/python -m bench

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: run make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/base.done: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

.venv/test.done: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable '.[test]'
	touch $@ .venv/base.done
