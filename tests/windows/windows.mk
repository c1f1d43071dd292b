# The suite on Windows' Python, under wine. Needs Debian on x64, and micromamba.
WINE_FOLDER := build/wine
# ONLY narrows it to test files or folders, with any other arguments for pytest.

.PHONY: windows-test

windows-test: $(READY)
	bash tests/windows/install.sh $(WINE_FOLDER)
	bash tests/windows/wine.sh $(WINE_FOLDER) -m pytest -q -n auto -rfEs $(or $(ONLY),tests)
