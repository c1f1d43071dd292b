#!/bin/sh
# Run a command where no harness can reach the network, or any settings on this machine.
# Usage: isolate.sh HARNESS COMMAND... The harness is the only one on its PATH.
# It has loopback only, its own processes, and an empty /etc, /tmp, /run and home folder.
set -eu

if [ "${1-}" != --inside ]; then
  exec unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc \
    sh "$0" --inside "$@"
fi
harness=$2
shift 2

project=$(pwd -P)
python=$(.venv/bin/python -c 'import sys; print(sys.base_prefix)')
PATH=$PATH:/usr/sbin:/sbin ip link set lo up

# The project and Python may lie in a folder that is about to be hidden.
mount -t tmpfs none /mnt
mkdir /mnt/project /mnt/python /mnt/etc /mnt/scratch
mount --rbind "$project" /mnt/project
mount --rbind "$python" /mnt/python
cp /etc/ld.so.cache /mnt/etc/
echo 'root:x:0:0::/mnt/scratch:/bin/sh' >/mnt/etc/passwd
echo '127.0.0.1 localhost' >/mnt/etc/hosts
for hidden in "$HOME" /tmp /run; do
  mount -t tmpfs none "$hidden"
done
mount --bind /mnt/etc /etc
mkdir -p "$project" "$python"
mount --rbind /mnt/python "$python"
mount --rbind /mnt/project "$project"

cd "$project"
exec env -i HOME=/mnt/scratch TMPDIR=/mnt/scratch LANG=C.UTF-8 \
  PATH="$project/build/harnesses/$harness/bin" ISOLATED_HARNESS="$harness" "$@"
