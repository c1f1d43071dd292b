"""The paths that mosaic keeps for itself in a home."""

OWN_FOLDER = ".mosaic"
RECORD = f"{OWN_FOLDER}/state.json"
BASES = f"{OWN_FOLDER}/bases"
ATTRIBUTES = f"{OWN_FOLDER}/.gitattributes"
CHECKLIST = f"{OWN_FOLDER}/checklist.json"

LOCAL = f"{OWN_FOLDER}/local"
"""Holds what is true only on this machine, hidden from git."""
HISTORY = f"{LOCAL}/history"
HEAD = f"{LOCAL}/head.json"
JOURNAL = f"{LOCAL}/journal"
UNDO_PREFIX = f"{LOCAL}/undo-"
"""With a pruned snapshot's seal, names the folder of what a rollback still needs of it."""

SNAPSHOT_PREFIX = ".backup-v"

REVIEW = "review"
"""Holds the parked files, and may hold files of the user's own."""
PARKED = f"{REVIEW}/.parked.json"
PARKED_IGNORE = f"{REVIEW}/.gitignore"


def is_own(path: str) -> bool:
    """Whether only mosaic may write at a path, so that no release can ship it."""
    return path == OWN_FOLDER or path.startswith((f"{OWN_FOLDER}/", SNAPSHOT_PREFIX, PARKED))


def is_bookkeeping(path: str) -> bool:
    """Whether mosaic writes a path for its own purposes, so that no report or diff shows it."""
    return is_own(path) or path == PARKED_IGNORE
