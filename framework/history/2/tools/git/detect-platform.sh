#!/bin/sh
# Print the forge behind the origin remote.
url=$(git remote get-url origin) || exit 1

case $url in
    *github.com*) echo github ;;
    *gitlab*) echo gitlab ;;
    *) echo gitea ;;
esac
