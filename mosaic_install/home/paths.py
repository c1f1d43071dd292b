"""The paths that mosaic keeps for itself. `Site.place` says where each lies."""

OWN_FOLDER = ".mosaic"
RECORD = f"{OWN_FOLDER}/state.json"
BASES = f"{OWN_FOLDER}/bases"
"""The record's texts in format 1, and in a snapshot."""
INSTALL_SUFFIX = ".install.json"
TEXTS_SUFFIX = ".texts"
"""Each framework has a file of each kind in the own folder, so that two never conflict in git."""
ATTRIBUTES = f"{OWN_FOLDER}/.gitattributes"
STAMPS = f"{OWN_FOLDER}/stamps"
CACHE = f"{OWN_FOLDER}/cache"
"""Only a state folder has these two."""
CHECKLIST = f"{OWN_FOLDER}/checklist.json"

LOCAL = f"{OWN_FOLDER}/local"
"""Holds what is true only on this machine, hidden from git."""
LOCAL_RECORD = f"{LOCAL}/record.json"
LOCAL_TEXTS = f"{LOCAL}/record{TEXTS_SUFFIX}"
KEPT_SUFFIX = ".kept"
"""Ends this machine's second name for a committed file of texts, which outlasts a pull."""
HISTORY = f"{LOCAL}/history"
HEAD = f"{LOCAL}/head.json"
JOURNAL = f"{LOCAL}/journal"
LOCK = f"{LOCAL}/lock"
STAGE_PREFIX = "stage-"
"""Starts the name of a folder in LOCAL that holds one run's files until it has ended."""
LOCAL_IGNORE = f"{LOCAL}/.gitignore"
LINKS = f"{LOCAL}/links.json"
SOURCE_INDEX = f"{LOCAL}/source-index.json"
CLAIM = f"{LOCAL}/home.json"
"""In a state folder, names the home that it serves."""
UNDO_PREFIX = f"{LOCAL}/undo-"
"""With a pruned snapshot's seal, names the folder of what a rollback still needs of it."""

SNAPSHOT_PREFIX = ".backup-v"

REVIEW = ".review"
"""Holds the parked files, and may hold files of the user's own. No skill is named with a dot."""
_NOTES = f"{REVIEW}/{OWN_FOLDER}"
"""Lies with the parked files, so that they stay open items if the record is lost."""
SHARED_NOTES = f"{_NOTES}/shared"
LOCAL_NOTES = f"{_NOTES}/local"
"""Each parked file has a note in one of these two: the first, if git is to get the file."""
OLD_NOTES = "review/.parked.json"
"""Lists what an older mosaic parked in `review/`, where it stays."""
PARKING_IGNORES = {folder: f"{folder}/.gitignore" for folder in (REVIEW, "review")}

# Other programs load what they find by name, such as `**/SKILL.md` or `*.conf`, and some look in
# hidden folders too. So the name of every copy that mosaic keeps ends in one of these.
BACKUP_SUFFIX = ".backup"
PARKED_SUFFIX = ".parked"

_OWN_PREFIXES = (f"{OWN_FOLDER}/", f"{_NOTES}/", SNAPSHOT_PREFIX, OLD_NOTES)
_LONGEST_STEM = 230
"""In bytes. It leaves room for a number and a suffix within the 255 that a name may have."""


def shortened(path: str) -> str:
    """The path, with the start of its last name cut off if that leaves no room for a suffix."""
    folder, slash, name = path.rpartition("/")
    while len(name.encode(errors="surrogateescape")) > _LONGEST_STEM:
        name = name[1:]
    return folder + slash + name


def is_own(path: str) -> bool:
    """Whether only mosaic may write at a path, so that no release can ship it."""
    return path == OWN_FOLDER or path.startswith(_OWN_PREFIXES)


def is_frameworks_own(name: str) -> bool:
    """Whether a name in the own folder is that of one framework's committed files."""
    return name.endswith((INSTALL_SUFFIX, TEXTS_SUFFIX))


def kept_path(texts: str) -> str:
    return f"{LOCAL}/{texts.rpartition('/')[2]}{KEPT_SUFFIX}"


def is_state(path: str) -> bool:
    """Whether a path lies in the state folder, for a home that has one."""
    return path.startswith(SNAPSHOT_PREFIX) or path.partition("/")[0] in (OWN_FOLDER, REVIEW)


def is_bookkeeping(path: str) -> bool:
    """Whether mosaic writes a path for its own purposes, so that no report or diff shows it."""
    return is_own(path) or path in PARKING_IGNORES.values()
