# For a framework's author: copy this to .github/workflows/, and set the repository variable
# MOSAIC_PACKAGE to where pip can get mosaic, such as git+URL@TAG or the URL of its wheel.
name: Framework

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # past releases may be tags
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install mosaic
        run: python -m pip install "${MOSAIC_PACKAGE:?Set the repository variable MOSAIC_PACKAGE}"
        env:
          MOSAIC_PACKAGE: ${{ vars.MOSAIC_PACKAGE }}
      - run: mosaic framework lint .
      - run: mosaic framework matrix .
