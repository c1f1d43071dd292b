# Building the packages, and proving that they work. `make test` needs none of this.

TOOLS := build/tools
NEED := sh packaging/need.sh
PYTHONS ?= python3.11 python3.12 python3.13
DEBIAN_SUITES ?= bookworm trixie
DEBIAN_ROOTS ?= build/roots
DEBIAN_MIRROR ?= http://deb.debian.org/debian
# A folder of PROJECT/VERSION/FILE for the example package. Without one, Debian's own files serve.
CONFIG_PAIRS ?=
SERVERS := $(addprefix $(DEBIAN_ROOTS)/servers-,bullseye bookworm trixie)
WITH_SERVERS := DEBIAN_ROOTS='$(DEBIAN_ROOTS)' CONFIG_PAIRS='$(CONFIG_PAIRS)'

.PHONY: packages reference prove prove-deb prove-rpm prove-python prove-fleet prove-workflows
.PHONY: prove-service compare-ucf

packages: $(TOOLS)/ready
	@$(NEED) dpkg-buildpackage:dpkg-dev dh:debhelper dh_python3:dh-python rpmbuild:rpm
	sh packaging/build.sh $(TOOLS)/bin/python

reference: $(READY)
	$(BIN)/python packaging/manuals.py reference >.venv/commands.md
	mv .venv/commands.md docs/reference/commands.md

prove: prove-deb prove-rpm prove-service prove-python prove-fleet prove-workflows

prove-deb: build/newer/dist $(DEBIAN_SUITES:%=$(DEBIAN_ROOTS)/%)
	@$(NEED) lintian:lintian
	lintian --allow-root --fail-on error dist/*.deb
	for suite in $(DEBIAN_SUITES); do \
	  sh tests/packaging/in-root.sh $(DEBIAN_ROOTS)/$$suite deb || exit; done

prove-rpm: build/newer/dist $(DEBIAN_ROOTS)/$(firstword $(DEBIAN_SUITES))
	@$(NEED) rpmlint:rpmlint
	rpmlint --rpmlintrc packaging/rpm/rpmlintrc dist/*.rpm
	sh tests/packaging/in-root.sh $(DEBIAN_ROOTS)/$(firstword $(DEBIAN_SUITES)) rpm

prove-service: packages $(READY) $(DEBIAN_ROOTS)/bookworm $(SERVERS)
	$(WITH_SERVERS) $(BIN)/pytest -q tests/example_package/prove_service.py

compare-ucf: $(READY) $(SERVERS)
	@$(NEED) ucf:ucf
	$(WITH_SERVERS) PYTHONPATH=tests $(BIN)/python -m example_package.compare_ucf

prove-python: packages
	sh tests/packaging/python-packages.sh $(TOOLS)/bin/pipx $(PYTHONS)

prove-fleet: packages $(READY)
	PATH="$$PATH:$(CURDIR)/$(TOOLS)/bin" $(BIN)/pytest -q tests/packaging/prove_fleet.py

prove-workflows:
	@command -v actionlint >/dev/null || \
	  { echo "actionlint is missing. Homebrew and conda-forge have it." >&2; exit 1; }
	actionlint .github/workflows/*.yml packaging/examples/framework-ci.yml

build/newer/dist: packages
	sh tests/packaging/newer-release.sh build/newer
	sh build/newer/packaging/build.sh $(TOOLS)/bin/python

# A suite's nginx and PostgreSQL with their libraries, unpacked and never started.
$(SERVERS): $(DEBIAN_ROOTS)/servers-%:
	@$(NEED) mmdebstrap:mmdebstrap
	rm -rf $@.new && mkdir -p $@.new
	mmdebstrap --quiet --variant=extract --include=nginx-light,postgresql $* $@.new $(DEBIAN_MIRROR)
	mv $@.new $@

$(DEBIAN_ROOTS)/%:
	@[ "$$(id -u)" = 0 ] || { echo "Making a Debian root needs root: use sudo." >&2; exit 1; }
	@$(NEED) debootstrap:debootstrap
	rm -rf $@.new && mkdir -p $@.new
	debootstrap --variant=minbase --include=python3 $* $@.new $(DEBIAN_MIRROR) >/dev/null
	mv $@.new $@

$(TOOLS)/ready:
	$(PYTHON) -m venv $(TOOLS)
	$(TOOLS)/bin/python -m pip install --quiet --disable-pip-version-check ansible-core build pipx
	@touch $@
