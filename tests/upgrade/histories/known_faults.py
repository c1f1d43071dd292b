"""Faults that the histories find and that are not mended yet. Each goes when its fault does."""

import re


def is_false_alarm(reason):
    """The plan check parks a file in which the user moved a line that the release rewords."""
    return bool(re.search(r'place: "[^"]*\bup\d+x"', reason))


def may_stay_executable(identity, heirs):
    """A script that is given the old name of an executable one becomes executable too."""
    return identity in heirs


def may_vanish_with_new(users_side):
    """`--new` drops a shipped line from both places, if the user had moved it into a conflict."""
    return {word for word in users_side if word.startswith("up")}


def may_stay_private(expected, found):
    """A file that `resolve` put back from `review/` keeps that mode when its upgrade is undone."""
    return {
        path
        for path, node in expected.items()
        if found.get(path) == node._replace(mode=node.mode & 0o700)
    }
