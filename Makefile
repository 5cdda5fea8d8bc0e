PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
LINUX_ONLY := 'skills/collect/fifo_rpc.py|sandbox/(supervisor/|containers.py|kernel.py)'

.PHONY: demo test lint

demo: $(READY)
	$(BIN)/assay demo

test: $(READY)
	$(BIN)/pytest -q -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 --follow-imports silent --exclude $(LINUX_ONLY)
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin --follow-imports silent --exclude $(LINUX_ONLY)
	$(BIN)/lint-imports

$(READY): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null || \
		{ echo "Assay needs Python 3.15 or later; install it, or name it: make PYTHON=python3.15" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@
