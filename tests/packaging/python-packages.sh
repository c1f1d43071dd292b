#!/bin/sh
# python-packages.sh PIPX PYTHON...: the wheel, the sdist and the last commit, on each Python.
set -eu
project=$PWD pipx=$(realpath -s "$1")
shift
for python; do
  "$python" --version >/dev/null 2>&1 && continue
  echo "$python is missing. Install it, or name others: make prove-python PYTHONS='...'" >&2
  exit 1
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R fixtures tests/packaging/main-job.sh "$work"
repository=$(git rev-parse --path-format=absolute --git-common-dir) commit=$(git rev-parse HEAD)
cd "$work"

for python; do
  for kind in whl tar.gz git; do
    rm -rf place user
    mkdir user
    if [ $kind = git ]; then
      PIPX_HOME=$work/place PIPX_BIN_DIR=$work/place/bin PIPX_MAN_DIR=$work/place/man \
        "$pipx" install --python "$python" "git+file://$repository@$commit"
    else
      "$python" -m venv place && place/bin/pip install "$project"/dist/mosaic_install-*.$kind
    fi >log 2>&1 || { cat log && exit 1; }
    env -i HOME="$work/user" PATH="$work/place/bin:/usr/bin:/bin" sh main-job.sh "$work/fixtures"
    echo "ok: $kind on $("$python" --version)"
  done
done
