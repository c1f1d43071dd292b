.PHONY: bench-contract

bench-contract: $(READY)
	$(BIN)/python benchmarks/compose_speed.py
