#!/bin/sh
# A legacy home of unknown text is previewed, upgraded, reviewed and rolled back, in a scratch folder.
set -eu
fixtures=$(cd "$(dirname "$0")/../fixtures" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" MOSAIC_HOME="$scratch/.config/mosaic"

tell() { printf '\n# %s\n' "$1"; }
run() { printf '$ %s\n' "$1" && sh -c "$1"; }

mkdir -p "$MOSAIC_HOME"
cp -R "$fixtures/legacy/v2/." "$MOSAIC_HOME"
cp -R "$fixtures/own-defaults/home/." "$MOSAIC_HOME"
cp -R "$MOSAIC_HOME" "$scratch/before"
printf '%s\n' 'billing database' 'integer cents' 'build queue' 'without review' 'LAB.md' >~/words
cat >~/mark <<'END'
# Stands in for you in the editor: drop each group, but for two rules and a guide.
sed -E -e 's/^\[ \]/[d]/' -e '/integer cents|build queue|LAB.md/s/\[ \]/[k]/' "$1" >"$1.new"
mv "$1.new" "$1"
END
rules="mosaic compose-contract claude | grep -F -e '(authority: ' -f ~/words"

tell "A legacy flat home. No known release shipped its law, and its user's rules are mixed in."
run 'cat "$MOSAIC_HOME/AGENTS.md"'
tell 'What would an upgrade do? It exits 3, since something will wait for the user.'
run 'mosaic upgrade --dry-run || [ $? = 3 ]'
tell 'Do it.'
run 'mosaic upgrade | sed -n -e 1,2p -e /undo/p'
tell "The contract has the new law, and beneath it all that was in force before."
run "$rules"
tell 'Review the old text, in one checklist.'
run 'VISUAL="sh $HOME/mark" mosaic resolve .review --edit | sed -n -e 1,2p -e /undo/p'
tell "What was kept is the user's own policy now, and the rest is gone."
run "$rules"
tell 'Undo it all.'
run 'mosaic rollback | sed -n -e 1,2p -e /undo/p'
run 'diff -r -x .mosaic -x ".backup-v*" ~/before "$MOSAIC_HOME" && echo "Every byte is back."'
