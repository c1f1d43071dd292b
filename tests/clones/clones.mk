CLONE_HISTORIES ?= 500
CLONE_SEED ?= 0

.PHONY: clones
clones: $(READY)
	CLONE_HISTORIES=$(CLONE_HISTORIES) CLONE_SEED=$(CLONE_SEED) \
	  $(BIN)/pytest -q -s tests/clones/test_two_clones.py
