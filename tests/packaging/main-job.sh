#!/bin/sh
# main-job.sh FIXTURES: what every kind of package must be able to do.
# It runs the mosaic on the PATH, and leaves a migrated home in $HOME, which must be empty.
set -eu
fixtures=$1
cd "$HOME"
[ -z "$(ls -A)" ] || { echo "$HOME is not empty." >&2 && exit 1; }
home=$HOME/.config/mosaic

mkdir -p "$home"
cp -R "$fixtures/legacy/v2/." "$home"
printf '\n## House rules\n\n- Never deploy on a Friday.\n' >>"$home/STANDARDS.md"
cp -R "$home" before

mosaic --help >/dev/null
mosaic --version >/dev/null
mosaic upgrade --dry-run --quiet
diff -r before "$home"
mosaic upgrade --quiet
mosaic compose-contract claude | grep -q 'Never deploy on a Friday'
test -x "$home/tools/git/detect-platform.sh"
mosaic rollback --quiet
diff -r -x .mosaic -x '.backup-v*' before "$home"
mosaic upgrade --quiet
mosaic status --check --quiet

mosaic init --quiet --home fresh
test -x fresh/tools/git/detect-platform.sh

# These merges use the libraries that have compiled parts, which the OS packages leave out.
printf 'a: 1\nb: 1\n' >base.yaml
printf 'a: 2\nb: 1\n' >mine.yaml
printf 'a: 1\nb: 2\n' >new.yaml
mosaic merge-file mine.yaml base.yaml new.yaml
printf 'a: 2\nb: 2\n' | cmp - mine.yaml
printf 'a = {\n  b = 1,\n  c = 1,\n}\n' >base.toml
sed 's/b = 1/b = 2/' base.toml >mine.toml
sed 's/c = 1/c = 2/' base.toml >new.toml
mosaic merge-file mine.toml base.toml new.toml
sed 's/1/2/' base.toml | cmp - mine.toml
seq 20000 >base.txt
sed 's/100$/&m/' base.txt >mine.txt
sed 's/500$/&n/' base.txt >new.txt
mosaic merge-file mine.txt base.txt new.txt
sed 's/100$/&m/' new.txt | cmp - mine.txt

if command -v git >/dev/null; then
  git init -q source
  echo shipped >source/NOTES.md
  git -C source add .
  git -C source -c user.name=test -c user.email=test@example.invalid commit -qm first
  mosaic init --quiet --home from-git --source "file://$HOME/source"
  cmp source/NOTES.md from-git/NOTES.md
fi
