PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# pip compiles what it installs, except an editable project. Without this, each start may pay for it.
COMPILE := $(BIN)/python -m compileall -q src
# Each worker loads its own models and starts its own servers, so there are only two.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: demo test test-slow test-hosts test-wheel lint

demo: .venv/installed
	@$(BIN)/factrail check - --evidence-file examples/refund-policy.md < examples/refund-answer.md; \
	test $$? -eq 1  # The example answer has mistakes, so it should fail.

test: .venv/installed-dev
	$(PYTEST)

test-slow: .venv/installed-slow
	$(PYTEST) -m 'slow and not hosts'

test-hosts:
	"$$(bash .ci/hosts.sh)" -m pytest -m hosts tests/integrations

test-wheel:
	bash .ci/wheel.sh

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	$(COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	$(COMPILE)
	@touch $@ .venv/installed

.venv/installed-slow: .venv/installed-dev
	$(INSTALL) --editable ".[dev-slow]"
	@touch $@
