.PHONY: torture

# Needs Linux and strace. ONLY narrows it, as in: make torture ONLY='upgrade ENOSPC'
torture: $(READY)
	cd tests && ../$(BIN)/python -m safety.torture $(ONLY)
