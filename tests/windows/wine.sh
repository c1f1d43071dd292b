#!/usr/bin/env bash
# wine.sh FOLDER ARGUMENT...: run the Python that install.sh put in FOLDER, on this checkout.
set -euo pipefail
folder=$(realpath "$1")
shift
project=$(realpath "$(dirname "$0")/../..")
export WINEPREFIX=$folder/prefix WINEDEBUG=-all LANG=C.UTF-8
# No installers, and no drivers, one of which would be asked about the drive at each stat.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedevice.exe='
export WINEPATH="Z:$folder/git;Z:$folder/python/Scripts"
export PYTHONPYCACHEPREFIX="Z:$folder/bytecode"
unset PYTHONDONTWRITEBYTECODE

# The server and its services outlast each command, which then need not start them.
mkdir -p "$WINEPREFIX"
if wineserver -p600 2>/dev/null; then
  wine winecfg -v win10 >/dev/null 2>&1
fi

# Temporary files go on a drive of their own, which keeps their paths short.
scratch=${TMPDIR:-/tmp}/mosaic-wine-$UID
mkdir -p "$scratch/tmp"
ln -sfn "$scratch" "$WINEPREFIX/dosdevices/t:"
export PYTEST_DEBUG_TEMPROOT='T:\tmp'

# Python cannot start under wine unless its output is a pipe.
python() {
  wine "$folder/python/python.exe" "$@" </dev/null 2>&1 | cat
}

packages=$folder/python/Lib/site-packages
cp "$project/tests/windows/packed_imports.py" "$packages"
printf 'Z:%s\nimport packed_imports\n' "$project" >"$packages/mosaic.pth"
python "$packages/packed_imports.py"
mv "$folder/python/modules.pack"{.new,}
PYTHONUTF8=1 python "$@" # for the tests' own files: the commands that they run do not get it
