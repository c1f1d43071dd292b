.PHONY: histories
histories: $(READY)
	HISTORIES=1000 $(BIN)/pytest -q tests/upgrade/test_any_history.py
