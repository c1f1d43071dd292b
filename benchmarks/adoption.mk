# RELEASES names a folder of real releases, a subfolder a version. Without it they are generated.
.PHONY: adoption-quality adoption-speed adoption-untagged
adoption-quality: $(READY)
	$(BIN)/python benchmarks/adoption.py $(if $(RELEASES),--history $(RELEASES)) $(if $(SEEDS),--seeds $(SEEDS))

adoption-speed: $(READY)
	$(BIN)/python benchmarks/adoption_speed.py $(if $(RELEASES),--history $(RELEASES))

# REPOSITORY names a real repository to copy and adopt. Without it, a generated one is timed.
adoption-untagged: $(READY)
	$(BIN)/python benchmarks/untagged.py $(if $(REPOSITORY),--repository $(REPOSITORY))
