.PHONY: real-frameworks

# It downloads these frameworks with your own npm and pip settings, and runs their installers.
real-frameworks: $(READY)
	$(BIN)/python benchmarks/real_frameworks.py $(ONLY)
