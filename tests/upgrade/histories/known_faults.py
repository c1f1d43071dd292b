"""Faults that the histories find and that are not mended yet. Each goes when its fault does."""

import re


def is_false_alarm(reason):
    """The plan check parks a file for a line that a release shipped.

    It does so when the user moved a line that the release rewords, and when an adoption meets a
    moved file whose old name is used again.
    """
    return bool(re.search(r'place: "[^"]*\b(up\d+x|document\d+)"', reason))


def may_stay_executable(identity, heirs):
    """A script that is given the old name of an executable one becomes executable too."""
    return identity in heirs


def may_vanish_with_new(users_side):
    """`--new` drops a shipped line from both places, if the user had moved it into a conflict."""
    return {word for word in users_side if word.startswith("up")}


def is_taken_for_typing(choice):
    """A rollback past the keeping of a parked file takes the file that got its text for edited."""
    return choice in ("--mine", "--both", "--into")
