FIRST_HISTORY ?= 0
HISTORIES ?= 2000

.PHONY: histories
histories: $(READY)
	FIRST_HISTORY=$(FIRST_HISTORY) HISTORIES=$(HISTORIES) \
	  $(BIN)/pytest -q -n auto --maxfail 5 tests/upgrade/test_any_history.py
