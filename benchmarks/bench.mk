.PHONY: bench bench-commands bench-against

# These time the built wheel, as users run it. chezmoi is no Python package: put it on PATH.
BENCH := build/bench
BENCH_PATH := PATH="$(CURDIR)/$(BENCH)/mosaic/bin:$(CURDIR)/$(BENCH)/peers/bin:$$PATH"
PEERS := $(BENCH_PATH) python benchmarks/peers.py

# copier takes minutes a round at 3,000 files. The package managers get no network to call home on.
bench: bench-wheel $(BENCH)/peers/ready
	$(BENCH_PATH) unshare --map-root-user --net python benchmarks/skills.py
	$(PEERS) 300 --runs 7
	$(PEERS) 3000 --runs 7 --tools mosaic,mosaic-git,git,chezmoi,cruft
	$(PEERS) 30000 --runs 3 --tools mosaic,git

bench-commands: bench-wheel
	$(BENCH_PATH) python benchmarks/commands.py

# BASE is the commit to compare with.
BASE ?= HEAD
bench-against: bench-wheel
	rm -rf $(BENCH)/base && mkdir -p $(BENCH)/base/checkout
	git archive $(BASE) | tar -x -C $(BENCH)/base/checkout
	$(PYTHON) -m venv $(BENCH)/base/venv
	$(BENCH)/base/venv/bin/pip install --quiet --disable-pip-version-check $(BENCH)/base/checkout
	$(BENCH_PATH) python benchmarks/against.py $(CURDIR)/$(BENCH)/base/venv/bin/mosaic

.PHONY: bench-wheel
bench-wheel:
	$(PYTHON) -m venv --clear $(BENCH)/mosaic
	$(BENCH)/mosaic/bin/pip install --quiet --disable-pip-version-check .

# cruft runs git through GitPython, whose 3.3 refuses any git before 2.52.
$(BENCH)/peers/ready:
	$(PYTHON) -m venv $(BENCH)/peers
	$(BENCH)/peers/bin/pip install --quiet --disable-pip-version-check copier cruft napoln apm-cli 'GitPython<3.3'
	npm install --prefix $(BENCH)/peers --ignore-scripts --no-audit --no-fund --loglevel error skills
	ln -sf ../node_modules/.bin/skills $(BENCH)/peers/bin/
	@touch $@
