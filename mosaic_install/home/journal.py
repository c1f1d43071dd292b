"""The journal: a committed run, as the renames that carry it out."""

import json
import os
import stat
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.files import digest, read_file
from mosaic_install.home.paths import JOURNAL
from mosaic_install.home.snapshots import Effects, Mark, parse_marks

FORMAT = 1
BULK = Mark("bulk", 0)
"""Stands for the bases or a snapshot, which are moved whole and never compared."""
OTHER = Mark("other", 0)
"""Stands for what is neither a file nor a link."""


class Step(NamedTuple):
    """One folder entry to replace. Here a Mark with a link is the link alone."""

    path: str
    """The path in the Plan that this step serves."""
    place: str
    """The entry's real location."""
    before: Mark | None
    after: Mark | None
    own: bool = False
    """mosaic's own bookkeeping, in which there is no edit to keep."""
    spare: str = ""
    """The stem of two names on the same file system as `place`."""

    @property
    def new(self) -> str:
        """Holds what is coming, until it is renamed into place."""
        return self.spare + ".new~"

    @property
    def old(self) -> str:
        """Holds what is going, so that undoing takes one rename and no space."""
        return self.spare + ".old~"


class Journal(NamedTuple):
    root: str
    """The home's real location."""
    stage: str
    steps: list[Step]
    effects: Effects

    def at(self, place: str) -> str:
        return place if os.path.isabs(place) else self.root + os.sep + place

    @property
    def texts(self) -> str:
        return os.path.join(self.stage, "texts")

    @property
    def bases(self) -> str:
        return os.path.join(self.stage, "bases")


def interrupted(root: str) -> bool:
    """Whether a run has committed and not finished."""
    return probes.exists(os.path.join(root, JOURNAL))


def portable(root: str, place: str) -> str:
    """A real location, written so that it holds when the home is moved."""
    inside = place.removeprefix(root + os.sep)
    return place if inside == place else inside.replace(os.sep, "/")


def dump(journal: Journal) -> bytes:
    root = journal.root
    steps = [
        (s.path, portable(root, s.place), s.before, s.after, s.own, portable(root, s.spare))
        for s in journal.steps
    ]
    fields = {"stage": portable(root, journal.stage), "steps": steps}
    body = json.dumps(fields | {"effects": journal.effects._asdict()}).encode()
    return _heading(body) + b"\n" + body


def load(root: str) -> Journal | None:
    location = os.path.join(root, JOURNAL)
    try:
        with open(location, "rb") as stream:
            heading, _, body = stream.read().partition(b"\n")
    except (FileNotFoundError, NotADirectoryError):
        return None
    if heading != _heading(body):
        raise MosaicError(
            "damaged-journal",
            f"{location} is damaged, or from another version of mosaic. Copy the home, whose "
            ".mosaic/local/stage-* holds the old files, then delete the journal and run "
            "`mosaic doctor`.",
        )
    fields = json.loads(body)
    journal = Journal(os.path.realpath(root), "", [], Effects.parse(fields["effects"]))
    steps = [
        Step(path, journal.at(place), *parse_marks(marks), own, journal.at(spare))
        for path, place, *marks, own, spare in fields["steps"]
    ]
    return journal._replace(stage=journal.at(fields["stage"]), steps=steps)


def _heading(body: bytes) -> bytes:
    return f"mosaic journal {FORMAT} {digest(body)}".encode()


def snapshot_folder(journal: Journal) -> str | None:
    """Where the run's snapshot is now, if it has one."""
    places = (p for s in journal.steps if s.after == BULK and not s.own for p in (s.new, s.place))
    return next(filter(probes.is_folder, places), None)


def standing(place: str) -> Mark | None:
    """What stands at a place now. A link is not followed."""
    try:
        mode = os.lstat(place).st_mode
        if stat.S_ISLNK(mode):
            return Mark("", 0, os.readlink(place))
        if not stat.S_ISREG(mode):
            return OTHER
        data, mode = read_file(place)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return Mark(digest(data), mode)


def nearest(place: str) -> str:
    """The place itself, or the innermost of its folders that exists."""
    while not probes.exists(place):
        place = os.path.dirname(place)
    return place


class Survey(NamedTuple):
    """How far an interrupted run came."""

    pending: list[Step]
    edited: set[str]
    """Paths that someone changed before the run reached them. The run must leave these alone."""


def survey(journal: Journal) -> Survey:
    found = Survey([], set())
    going: set[str] = set()  # removals come first among the steps
    for step in journal.steps:
        if BULK in (step.before, step.after):
            is_bases = step.own and step.after
            if is_bases or probes.exists(step.new if step.after else step.place):
                found.pending.append(step)
            continue
        now = _once_cleared(step.place, going) if step.after else standing(step.place)
        if now == step.after or (not step.after and now == OTHER):
            continue
        if now == step.before or step.own:
            found.pending.append(step)
            if not step.after:
                going.add(step.place)
        elif not _was_taken(step):
            found.edited.add(step.path)
    return found


def _once_cleared(place: str, going: set[str]) -> Mark | None:
    """What will stand at a place when the files that are going have gone."""
    now = standing(place)
    if now is None:
        holder = nearest(place)
        return None if probes.is_folder(holder) or holder in going else OTHER
    if now == OTHER and probes.is_folder(place):
        inside = (os.path.join(at, name) for at, _, names in os.walk(place) for name in names)
        return None if going.issuperset(inside) else OTHER
    return now


def _was_taken(step: Step) -> bool:
    """Whether the step's rename happened, whatever has become of the file since."""
    return not probes.exists(step.new) and (not step.before or probes.exists(step.old))
