#!/bin/sh
# need.sh PROGRAM:DEBIAN-PACKAGE...
# Install the packages whose programs are missing or, without root and apt, name them.
set -eu
missing=
for need; do
  command -v "${need%:*}" >/dev/null || missing="$missing ${need#*:}"
done
[ -n "$missing" ] || exit 0
if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
  echo "Some tools are missing. On Debian or Ubuntu: sudo apt-get install$missing" >&2
  exit 1
fi
apt-get update -qq
# shellcheck disable=SC2086
DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
