#!/bin/sh
# build.sh PYTHON: build the tree that holds this script into its dist/.
# PYTHON needs pip, build and ansible-core.
set -eu
python=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
cd "$(dirname "$0")/.."
umask 022
here=$PWD/packaging dist=$PWD/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
quietly() { "$@" >"$work/log" 2>&1 </dev/null || { cat "$work/log" >&2 && exit 1; }; }

version=$("$python" -c 'import tomllib; print(tomllib.load(open("pyproject.toml", "rb"))["project"]["version"])')
maintainer='The mosaic authors <mosaic@packages.invalid>'
: "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct 2>/dev/null || date +%s)}"
export SOURCE_DATE_EPOCH

rm -rf "$dist"
quietly "$python" -m build --outdir "$dist"

# The payload of both OS packages: the wheel and its libraries, without their compiled parts.
# Each library has a pure fallback, so one package serves every architecture and Python version.
source=$work/mosaic-install payload=$work/mosaic-install/payload
private=$payload/usr/share/mosaic-install
quietly "$python" -m pip install --no-compile --python-version 3.11 --only-binary :all: \
  --target "$private" "$dist"/*.whl
rm -rf "${private:?}/bin" "$private/_yaml" "$private"/*/test "$private"/*/test_*.py
find "$private" -name '*.so' -delete
# pip's records list those files, and name the folder that the wheel was built in.
(cd "$private" && for info in *.dist-info; do
  rm -rf "$info/RECORD" "$info/direct_url.json" "$info/INSTALLER" "$info/REQUESTED" "$info/sboms"
done)
install -D "$here/launcher" "$payload/usr/bin/mosaic"
PYTHONPATH=$private "$python" -SB "$here/manuals.py" share "$payload/usr/share"
gzip -9n "$payload"/usr/share/man/man1/*
cp -R README.md docs "$here/examples" "$source"

cp -R "$here/debian" "$source"
"$python" "$here/libraries.py" debian "$private" >>"$source/debian/copyright"
cat >"$source/debian/changelog" <<END
mosaic-install ($version) unstable; urgency=medium

  * Release $version.

 -- $maintainer  $(date -uRd "@$SOURCE_DATE_EPOCH")
END
quietly env -C "$source" PATH=/usr/bin:/bin dpkg-buildpackage --build=binary --no-sign --no-check-builddeps
cp "$work"/*.deb "$dist"

{
  echo "%global release_version $version"
  "$python" "$here/libraries.py" rpm "$private"
  cat "$here/rpm/mosaic-install.spec"
  printf '\n%%changelog\n* %s %s - %s-1\n- Release %s.\n' \
    "$(LC_ALL=C date -ud "@$SOURCE_DATE_EPOCH" '+%a %b %d %Y')" "$maintainer" "$version" "$version"
} >"$work/mosaic-install.spec"
cp LICENSE "$source"
quietly env -C "$source" rpmbuild -bb --build-in-place --define "_topdir $work/rpm" "$work/mosaic-install.spec"
cp "$work"/rpm/RPMS/noarch/*.rpm "$dist"

cp -R "$here/ansible" "$work/collection"
cp LICENSE "$work/collection"
echo "version: $version" >>"$work/collection/galaxy.yml"
quietly env ANSIBLE_HOME="$work/ansible" LC_ALL=C.UTF-8 "$(dirname "$python")/ansible-galaxy" \
  collection build --output-path "$dist" "$work/collection"

ls "$dist"
