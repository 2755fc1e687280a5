PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PROTOC = $(BIN)/python -m grpc_tools.protoc -I protos protos/clawplane/v1/*.proto \
	--python_out=$(1) --pyi_out=$(1) --grpc_python_out=$(1)
REFERENCE = $(BIN)/buf build protos --as-file-descriptor-set --output - | $(BIN)/python protos/reference.py

# For a container engine other than Docker: how to build, how to run Compose, and a command that
# the tests must run under to reach the engine.
IMAGE ?= localhost/clawplane:test
IMAGE_BUILD ?= docker build
COMPOSE ?= docker compose
IN_ENGINE ?=

# Tests spend half their time waiting, so two cores keep this many busy.
AT_ONCE ?= --numprocesses 4 --dist worksteal

CONSOLE := facade/console
SCHEMA := $(CONSOLE)/src/api/schema.ts
CONSOLE_FILES := $(filter-out $(SCHEMA),$(shell find $(CONSOLE)/src -type f)) $(CONSOLE)/package-lock.json

.PHONY: run test test-console test-real test-llama test-faults test-install test-compose test-generated
.PHONY: lint format protos chaos soak bench bench-large lock

# Extra arguments go in ARGS, as in: make run ARGS="--port 8000"
run: .venv/.run
	$(BIN)/clawplane up $(ARGS)

test: .venv/.test
	$(BIN)/pytest $(AT_ONCE) $(ARGS)

test-console: .venv/.test
	$(BIN)/pytest $(AT_ONCE) -m 'console and not real' $(ARGS)

test-real: .venv/.claude-code
test-real test-install test-llama test-faults: test-%: .venv/.test
	$(BIN)/pytest -m $* $(ARGS)

test-compose: .venv/.test
	$(IMAGE_BUILD) --tag $(IMAGE) .
	$(IMAGE_BUILD) --tag $(IMAGE)-sandboxing --target sandboxing .
	$(IMAGE_BUILD) --tag $(IMAGE)-beside --target beside .
	IMAGE=$(IMAGE) COMPOSE='$(COMPOSE)' $(IN_ENGINE) $(BIN)/pytest --containers -m compose $(ARGS)

# The requests name hosts and folders at random, so the server gets no network and can write only to /tmp.
test-generated: .venv/.test .venv/.schemathesis
	bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /run --tmpfs /tmp --ro-bind $(CURDIR) $(CURDIR) \
		--unshare-net --die-with-parent --setenv TMPDIR /tmp --setenv HYPOTHESIS_STORAGE_DIRECTORY /tmp/hypothesis \
		$(BIN)/pytest -p no:cacheprovider -m generated --capture no $(ARGS)

soak: .venv/.test
	$(BIN)/python -m tests.bench --only soak --runs 1 $(ARGS)

chaos: .venv/.test
	$(BIN)/pytest -m chaos --capture no $(ARGS)

bench: .venv/.test
	$(BIN)/python -m tests.bench $(ARGS)

bench-large: .venv/.test
	$(BIN)/python -m tests.bench.large $(ARGS)

lint: .venv/.lint .venv/.claude-code $(CONSOLE)/node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/buf lint protos
	$(BIN)/buf format --diff --exit-code protos
	out=$$(mktemp -d) && trap 'rm -r "$$out"' EXIT && $(call PROTOC,$$out) && \
		diff -r -x '*.proto' -x '__*' -x py.typed $$out/clawplane protos/clawplane
	$(REFERENCE) | diff - docs/grpc-reference.md
	$(BIN)/python $(CONSOLE)/schema.py > $(SCHEMA)
	cd $(CONSOLE) && npx tsc && npx biome check --error-on-warnings

format: .venv/.lint $(CONSOLE)/node_modules
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(BIN)/buf format --write protos
	cd $(CONSOLE) && npx biome check --write

protos: .venv/.lint
	rm -f protos/clawplane/v1/*_pb2*
	$(call PROTOC,protos)
	$(REFERENCE) > docs/grpc-reference.md

# Pins the newest version of every dependency.
lock:
	env=$$(mktemp -d) && trap 'rm -r "$$env"' EXIT && $(PYTHON) -m venv $$env && \
		$$env/bin/pip install --quiet '.[test,lint,claude-code,schemathesis]' && \
		$$env/bin/pip freeze --exclude clawplane > constraints.txt

# Installing also bundles the console.
.venv/.run: pyproject.toml constraints.txt $(CONSOLE_FILES)
	@echo "Installing into .venv. The first time takes a minute."
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

$(CONSOLE)/node_modules: $(CONSOLE)/package-lock.json
	cd $(CONSOLE) && npm ci
	touch $@

.venv/.test .venv/.lint .venv/.claude-code .venv/.schemathesis: .venv/.%: pyproject.toml constraints.txt | .venv/.run
	$(PIP) --editable '.[$*]'
	touch $@
