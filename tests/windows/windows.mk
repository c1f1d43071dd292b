# The suite on Windows' Python, under wine. Needs Debian on x64, and micromamba.
WINE_FOLDER := build/wine
# Test files or folders, and any other arguments for pytest.
ONLY := tests

.PHONY: windows-test

windows-test: $(READY)
	bash tests/windows/install.sh $(WINE_FOLDER)
	bash tests/windows/wine.sh $(WINE_FOLDER) -m pytest -q -n auto -rfEs $(ONLY)
