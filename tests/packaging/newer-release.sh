#!/bin/sh
# newer-release.sh DIR: a copy of this tree as its next release, which has one more standard.
set -eu
rm -rf "$1"
mkdir -p "$1"
cp -R LICENSE README.md docs framework migrations mosaic_install packaging pyproject.toml "$1"
cd "$1"
sed -i '0,/^version = "\(.*\)"/s//version = "\1.1"/' pyproject.toml framework/mosaic.toml
printf '\n## Newer\n\n- This rule came with the newer package.\n' >>framework/constitution/STANDARDS.md
