PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench calibration calibration-check gallery

demo: $(VENV)/installed
	$(BIN)/evalstats run breast_cancer -o reports/demo.html -o reports/demo.pdf

test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev
	$(BIN)/python -m tests.benchmarks.run $(ONLY)

calibration: $(VENV)/installed-dev
	$(BIN)/python -m tests.calibration.study $(if $(ONLY),--only $(ONLY))

# The same with three samples per cell, on a copy, so that the published results stay.
calibration-check: $(VENV)/installed-dev
	mkdir -p .calibration/check
	cp -R docs tests .calibration/check
	cd .calibration/check && $(abspath $(BIN))/python -m tests.calibration.study --samples 3

gallery: $(VENV)/installed
	for script in reports/*.py; do $(BIN)/python $$script reports/output; done
	cd reports/output && for paper in paper-article paper-ieee; do \
		pdflatex -interaction=batchmode $$paper && bibtex -terse $$paper && \
		pdflatex -interaction=batchmode $$paper && pdflatex -interaction=batchmode $$paper && \
		cp $$paper.pdf ../gallery/ || exit 1; done
	cp $(addprefix reports/output/,comparison.html fraud.html gate.html gate.md handout.html ranking.html) reports/gallery/

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@ $(VENV)/installed
