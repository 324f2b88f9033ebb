PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs benchmarks

demo: .venv/with-core
	$(BIN)/gamenoise report "[[0,-l,w],[w,0,-l],[-l,w,0]]" --set w=2 --set l=1 \
		--alpha 0.05 --beta 0.1 -N 100 --out out

test: .venv/with-test
	$(BIN)/pytest -n auto

lint: .venv/with-test .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/with-test
	$(BIN)/sphinx-build -q -W --keep-going docs docs/_build

benchmarks: .venv/with-peers
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# One stamp file for each set of dependencies.
.venv/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".$(if $(filter core,$*),,[$*])"
	touch $@
