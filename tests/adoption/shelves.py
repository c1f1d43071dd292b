"""Small frameworks with a past, and homes that were copied from one of their releases."""

from story import write_files


def text(name, *changes):
    """Twelve lines of a file's own, with some (number, line) put in their place."""
    lines = {n: f"- {name} says thing number {n}." for n in range(12)} | dict(changes)
    return "".join(f"{line}\n" for _, line in sorted(lines.items()) if line is not None)


def shelve(story, releases):
    """A history folder with a subfolder for each version."""
    folder = story.release({})
    for version, files in releases.items():
        write_files(folder / version, files)
    return folder


def adopt(story, releases, *args, without=(), **how):
    """Upgrade to the last of some releases, with the others as the history."""
    *past, newest = releases
    history = shelve(story, {v: releases[v] for v in past if v not in without})
    return story.upgrade(releases[newest], "--history", history, *args, **how)
