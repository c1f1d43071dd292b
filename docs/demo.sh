#!/bin/sh
# A hand-edited legacy home is previewed, upgraded and rolled back, in a scratch folder.
set -eu
fixtures=$(cd "$(dirname "$0")/../fixtures" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" MOSAIC_HOME="$scratch/.config/mosaic"

tell() { printf '\n# %s\n' "$1"; }
run() { printf '$ %s\n' "$1" && sh -c "$1"; }

mkdir -p "$MOSAIC_HOME"
cp -R "$fixtures/legacy/v1/." "$fixtures/customised/home/." "$MOSAIC_HOME"
cp -R "$MOSAIC_HOME" "$scratch/before"
diff "$fixtures/legacy/v1/STANDARDS.md" "$MOSAIC_HOME/STANDARDS.md" | sed -n 's/^> \(..*\)/\1/p' >~/mine
diff "$fixtures/legacy/v1/AGENTS.md" "$MOSAIC_HOME/AGENTS.md" | sed -n 's/^> \(..*\)/\1/p' >>~/mine

tell "A legacy flat home, in which its user has typed these lines among the framework's:"
run 'cat ~/mine'
tell 'What would an upgrade do?'
run 'mosaic upgrade --dry-run'
tell 'Do it.'
run 'mosaic upgrade | tail -n 3'
tell "The agent's contract has the new law, and every one of the user's lines."
run 'mosaic compose-contract claude | grep -F -e "[gate.review]" -f ~/mine'
tell 'Undo it.'
run 'mosaic rollback | tail -n 3'
run 'diff -r -x .mosaic -x ".backup-v*" ~/before "$MOSAIC_HOME" && echo "Every byte is back."'
