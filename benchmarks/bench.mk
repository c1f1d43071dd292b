.PHONY: bench bench-commands

# Both time the built wheel, as users run it. chezmoi is no Python package: put it on PATH.
BENCH := build/bench
BENCH_PATH := PATH="$(CURDIR)/$(BENCH)/mosaic/bin:$(CURDIR)/$(BENCH)/peers/bin:$$PATH"
BENCH_SIZES ?= 300 3000
BENCH_ARGS ?= --runs 5 --cap 60

bench: bench-wheel $(BENCH)/peers/ready
	for n in $(BENCH_SIZES); do $(BENCH_PATH) python benchmarks/peers.py $$n $(BENCH_ARGS) || exit; done

bench-commands: bench-wheel
	$(BENCH_PATH) python benchmarks/commands.py

.PHONY: bench-wheel
bench-wheel:
	$(PYTHON) -m venv --clear $(BENCH)/mosaic
	$(BENCH)/mosaic/bin/pip install --quiet --disable-pip-version-check .

$(BENCH)/peers/ready:
	$(PYTHON) -m venv $(BENCH)/peers
	$(BENCH)/peers/bin/pip install --quiet --disable-pip-version-check copier cruft
	@touch $@
