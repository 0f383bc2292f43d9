VENV ?= .venv
SUPPORTED = import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && break; done)
PY = $(VENV)/bin/python
PIP = $(PY) -m pip --disable-pip-version-check
# uv installs in seconds, but does not read pip's settings, so a mirror named there is passed on.
INDEX = $(or $(PIP_INDEX_URL),$(shell $(PIP) config get global.index-url 2>/dev/null))
install = @echo "Installing $(1) into $(VENV)"; \
	$(PY) -m uv pip install -q --python $(PY) $(addprefix --index-url ,$(INDEX)) -c constraints.txt -e '$(1)' \
	|| $(PIP) install -q -c constraints.txt -e '$(1)'

# Without cached bytecode, every start compiles crewAI again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: $(VENV)/.run
	$(PY) -m crew_tester run $(ARGS)

test: $(VENV)/.test
	$(PY) -m pytest -n auto --maxprocesses 4 $(ARGS)

lint: $(VENV)/.lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

$(VENV)/.made:
	@test -n "$(PYTHON)" || { echo "Python 3.11, 3.12 or 3.13 is needed. Name one with PYTHON=path."; exit 2; }
	$(PYTHON) -m venv $(VENV)
	@$(PIP) install -q uv
	@touch $@

$(VENV)/.run: $(VENV)/.made pyproject.toml constraints.txt
	$(call install,.)
	@touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: $(VENV)/.made pyproject.toml constraints.txt
	$(call install,.[$*])
	@touch $@
