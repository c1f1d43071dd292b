.PHONY: bench-frameworks
bench-frameworks: bench-wheel
	$(BENCH_PATH) python benchmarks/frameworks.py --delay 0.1
	$(BENCH_PATH) python benchmarks/frameworks.py
