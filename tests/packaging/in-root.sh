#!/bin/sh
# in-root.sh ROOT deb|rpm: a package's whole life, in a copy of a clean Debian root with no network.
set -eu
[ "$(id -u)" = 0 ] || { echo "This needs root, for chroot: use sudo." >&2 && exit 1; }
kind=$2
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
root=$work/root
cp -aH "$1" "$root"
mkdir "$root/proof"
cp -R fixtures tests/packaging/main-job.sh "$root/proof"
cp dist/*."$kind" "$root/proof/old.$kind"
cp build/newer/dist/*."$kind" "$root/proof/new.$kind"
chmod -R a+rX "$root/proof"

as_root() { env -i PATH=/usr/sbin:/usr/bin HOME=/root unshare --net chroot "$root" "$@"; }
as_user() { env -i PATH=/usr/sbin:/usr/bin HOME=/home/sam unshare --net chroot --userspec=sam:sam "$root" "$@"; }
# A Debian root has no rpm database, so rpm works from outside, and is told that python3 is there.
rpm_() { unshare --net rpm --root "$root" --dbpath /proof/rpmdb --nodeps "$@" 2>&1; }
put() { if [ "$kind" = deb ]; then as_root dpkg -i "/proof/$1.deb"; else rpm_ -U "$root/proof/$1.rpm"; fi; }
purge() { if [ "$kind" = deb ]; then as_root dpkg --purge mosaic-install; else rpm_ -e mosaic-install; fi; }
homes() { tar -C "$root" --sort=name -c home root | sha256sum; }
system() { (cd "$root" && find usr etc opt ! -path 'usr/lib/python3*/__pycache__*' | sort); }
leaves_homes_alone() {
  before=$(homes)
  "$@" >"$work/log" || { cat "$work/log" && exit 1; }
  [ "$(homes)" = "$before" ] || { echo "$* changed a home." >&2 && exit 1; }
}
is_compiled() { ls "$root"/usr/share/mosaic-install/mosaic_install/cli/__pycache__/main.*.pyc >/dev/null; }

as_root useradd --create-home --skel /var/empty --user-group sam
mkdir -p "$root/usr/share/licenses" # every rpm system has this folder
system >"$work/clean"

leaves_homes_alone put old
is_compiled
as_user sh /proof/main-job.sh /proof/fixtures

leaves_homes_alone put new
is_compiled
as_user mosaic status | grep -q 'Release .* is available'
as_user mosaic status --check >/dev/null && exit 1
as_user mosaic upgrade --quiet
as_user mosaic compose-contract claude >"$work/contract"
grep -q 'came with the newer package' "$work/contract"
grep -q 'Never deploy on a Friday' "$work/contract"

# shellcheck disable=SC2016
env -i PATH=/usr/sbin:/usr/bin HOME=/tmp unshare --mount --net sh -ec '
  mount --bind -o ro "$1/usr" "$1/usr"
  chroot "$1" mosaic init --quiet' read-only "$root"

as_root mosaic --help >/dev/null
leaves_homes_alone purge
system | diff "$work/clean" -
echo "ok: the .$kind on Debian $(cat "$root/etc/debian_version"), $(as_root python3 --version)"
