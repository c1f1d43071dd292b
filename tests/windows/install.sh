#!/usr/bin/env bash
# install.sh FOLDER: put wine, and in FOLDER Windows' Python, git and mosaic's libraries.
# Run it from the top of the checkout. What is there already is left as it is.
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
packages=$folder/python/Lib/site-packages

need() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@"
}

# program PATH SOURCE
program() {
  bash "$here/wine.sh" "$folder" -c \
    'import sys; sys.path.insert(0, "tests"); import systems; systems.program(*sys.argv[1:])' "$@"
}

# Python 3.12 aborts under Debian 12's wine.
install_python() {
  rm -rf "$folder/python"
  micromamba create -y -p "$folder/python" --platform win-64 -c conda-forge python=3.11 pip
  # From Linux, micromamba puts pure Python packages where Linux would have them.
  mv "$folder"/python/lib/python3.11/site-packages/pip* "$packages"
  rm -r "$folder/python/lib"
  python -m pip install --quiet --upgrade --platform win_amd64 --python-version 3.11 \
    --only-binary :all: --target "$packages" . colorama hypothesis markdown-it-py pytest-xdist rich
  rm -r "$packages/mosaic_install" # the checkout is what runs
  program "Z:$folder/python/Scripts/mosaic" 'from mosaic_install.cli.main import main; main()'
  program "Z:$folder/python/Scripts/pip" 'import runpy; runpy.run_module("pip", None, "__main__")'
  # Git starts its other half by `sh -c`, and MSYS2's sh cannot fork under wine.
  # That would also make C:/a of the /C:/a in a file:// URL.
  program "Z:$folder/git/sh" 'import re, shlex, subprocess, sys
sys.exit(subprocess.call([re.sub(r"^/(?=\w:/)", "", word) for word in shlex.split(sys.argv[2])]))'
  cp pyproject.toml "$folder/python"
}

# Git's own port to Windows, from Debian's source. It has no http, since that takes curl.
install_git() {
  need gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev xz-utils
  local work=$folder/git-source tools=x86_64-w64-mingw32
  rm -rf "$work"
  mkdir -p "$work/lists/partial" "$folder/git"
  sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$work/git.sources"
  local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
  (
    cd "$work"
    "${apt[@]}" update
    "${apt[@]}" source --download-only git
    tar -xf git_*.orig.tar.xz --strip-components 1
    # Linux tells headers apart by letter case, and wine's pipes have no names to look at.
    sed -i -E 's/<(NTSecAPI|Psapi|tlHelp32)\.h>/\L&/' wrapper.c compat/win32/*.c
    sed -i 's/ -DDETECT_MSYS_TTY//' config.mak.uname
    MAKEFLAGS='' make -s -j"$(nproc)" git.exe uname_S=MINGW uname_R=3 MSYSTEM=MINGW64 \
      CC=$tools-gcc AR=$tools-ar RC="$tools-windres -O coff" CFLAGS='-O0 -w' LDFLAGS=-static \
      NO_{CURL,OPENSSL,EXPAT,GETTEXT,ICONV}=1 USE_LIBPCRE= USE_NED_ALLOCATOR=
  )
  cp "$work/git.exe" "$folder/git/git-upload-pack.exe"
  cp "$work/git.exe" "$folder/git/git-receive-pack.exe"
  mv "$work/git.exe" "$folder/git"
  rm -r "$work"
}

need wine wine64
[[ -f $folder/git/git.exe ]] || install_git
cmp -s pyproject.toml "$folder/python/pyproject.toml" || install_python
