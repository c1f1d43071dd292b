#!/bin/sh
# Print the forge that hosts a remote of the current repository: github, gitlab, gitea or
# bitbucket. It reads git's configuration only, and makes no connection.
#
# Usage: detect-platform.sh [REMOTE]    (default: origin)
# Where the host's name does not tell: git config mosaic.platform gitea
set -eu

fail() {
    printf 'detect-platform: %s\n' "$1" >&2
    exit 1
}

remote=${1:-origin}

command -v git >/dev/null || fail "git is not on PATH. Install it."
git rev-parse --git-dir >/dev/null 2>&1 ||
    fail "git finds no usable repository here. Run this inside one."

if platform=$(git config --get mosaic.platform); then
    case $platform in
        github | gitlab | gitea | bitbucket) echo "$platform" ;;
        *) fail "mosaic.platform is '$platform'. Set it to github, gitlab, gitea or bitbucket." ;;
    esac
    exit 0
fi

url=$(git remote get-url -- "$remote" 2>/dev/null) ||
    fail "there is no remote named '$remote'. List them with: git remote"

# A URL can hold a password, so no part of it is ever printed.
host=${url#*://}
host=${host%%/*}
case ${url%%/*} in
    *:*) host=${host##*@} ;;
    *) host= ;; # no colon before the first slash: a local path
esac
host=$(printf '%s' "${host%%:*}" | tr '[:upper:]' '[:lower:]')

case $host in
    github.com | *.github.com | *.ghe.com) echo github ;;
    gitlab.* | *.gitlab.com) echo gitlab ;;
    gitea.* | forgejo.* | codeberg.org) echo gitea ;;
    bitbucket.org | *.bitbucket.org) echo bitbucket ;;
    *) fail "cannot tell what hosts '$remote'. Name it with: git config mosaic.platform FORGE" ;;
esac
