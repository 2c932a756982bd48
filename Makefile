PYTHON ?= python3
BIN = .venv/bin
VENV = .venv/installed
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt

# A filled cache of the downloadable tables beside the checkout saves fetching them. The benchmarks look
# for their tables both in this folder and beside it.
ifneq ($(wildcard ../shared/data/papers),)
export POTENTIAL_INFO_DATA ?= $(abspath ../shared/data/papers)
endif

.PHONY: demo test test-slow oldest lint export tables bench bench-all

demo: $(VENV)  ## Analyse the bundled credit table, and write credit.html
	$(BIN)/potential-info analyze --dataset credit --report credit.html

# Each worker takes whole files, since a notebook's cells share a kernel; in order, so that the short chapters come last.
# Idle threads sleep instead of spinning.
test: $(VENV)  ## Run every notebook, and all but the slow tests
	OMP_WAIT_POLICY=PASSIVE OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile --no-loadscope-reorder -m "not slow"

test-slow: $(VENV)  ## Run the long simulations, and the tests that compile afresh or start many processes
	$(BIN)/python -m pytest -q -m slow

oldest: $(VENV)  ## Run the README's example with every dependency at its lower bound
	.ci/oldest $(BIN)/python

lint: $(VENV)  ## Check the style of all code, and the types and layers of the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

export: $(VENV)  ## Write potential_info/ from the notebooks
	$(BIN)/ruff format --quiet nbs
	$(BIN)/nbdev-export
	@touch $(VENV)  # nbdev rewrites pyproject.toml unchanged, which is no reason to install again

bench: bench-engine  ## Time the engine beside its peers

bench-all: $(addprefix bench-,engine accuracy speed ablation trust dependence counts intervals monotone any_model interfaces predict scaling explorer report sql studies assimilation)

tables: .venv/peers  ## Fetch and verify the tables of the accuracy benchmarks
	$(BIN)/python benchmarks/table_sources.py

bench-%: .venv/peers  ## Run benchmarks/%.py
	$(BIN)/python benchmarks/$*.py

$(VENV): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps torch --index-url $(TORCH_INDEX))
	$(INSTALL) --editable ".[dev]"
	touch $@

.venv/peers: $(VENV)
	$(INSTALL) --editable ".[bench]"
	$(INSTALL) --no-deps islp  # for one of its tables; it is never imported
	touch $@

include docs.mk
