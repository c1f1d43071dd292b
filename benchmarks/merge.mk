.PHONY: bench-merge

# MERGE_CORPUS is optional: real merges, as xz-compressed JSON lines (see merge_speed.py).
bench-merge: $(READY)
	$(BIN)/python benchmarks/merge_speed.py $(MERGE_CORPUS)
