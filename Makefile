PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: demo test test-slow lint browser readme-figure

demo: .venv/synced
	rm -rf $(DEMO)
	$(BIN)/lfo simulate $(DEMO)/cut
	cp examples/demo.toml $(DEMO)/cut/study.toml
	$(BIN)/lfo upload $(DEMO)/cut $(DEMO)/store demo
	$(BIN)/lfo-service sweep $(DEMO)/store

readme-figure: demo
	cp $(DEMO)/store/results/demo/*/figures/km_linked_2024-08-22.svg docs/overlay.svg

test: .venv/synced browser
	$(BIN)/lfo compile
	$(BIN)/pytest

test-slow: .venv/synced
	$(BIN)/pytest -m slow

lint: .venv/synced
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Only root on Debian can install Chromium unasked. Elsewhere its test is skipped if there is none.
browser: .venv/synced
	@$(BIN)/python -m tests.report.chromium || [ "$$(id -u)" != 0 ] || [ ! -f /etc/debian_version ] \
	|| { apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
	     apt-get install -qq --no-install-recommends chromium fonts-dejavu-core; } \
	|| echo "Chromium could not be installed."

.venv/synced: pyproject.toml uv.lock
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv; }
	$(BIN)/uv sync --locked --all-extras --compile-bytecode --python $(BIN)/python
	touch $@
