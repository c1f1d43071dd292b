"""The record in `.mosaic/`: what is installed, and the text that each file started from.

This is all that one machine knows. `codec/shared.py` says which part of it is committed.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, LocalText
from mosaic_install.home.unknown import UNKNOWN_TEXT, is_unknown
from mosaic_install.masking import remember
from mosaic_install.text.keys import KeyStep

MARK_LENGTH = 12
"""How many hex digits of a hash `Entry.past` keeps."""
LOCAL_MARK = "local:"
"""Starts a mark in `Entry.yours` that may be the hash of an answer."""

Owner = Literal["framework", "generated", "seeded", "user", "private"]
OWNERS: tuple[Owner, ...] = get_args(Owner)
REPLACED: tuple[Owner, ...] = ("framework", "generated")


class Entry(NamedTuple):
    """One managed file."""

    owner: Owner
    shipped: Blob
    """The installed release's text, rendered."""
    base: Blob | None
    """The shipped text that the live file descends from. None when that is unknown."""
    executable: bool = False
    overrides: str | None = None
    waiting: bool = False
    """The last run could not bring it the shipped text. Why is worked out anew each time."""
    guessed: bool = False
    """The base is only adoption's best guess or, if there is none, from an unknown release."""
    lies_at: str | None = None
    """The file's old path, while it waits to move."""
    claimed: bool = False
    """The user chose their own copy of this framework file, so it is merged like a seeded one."""
    past: tuple[str, ...] = ()
    """Marks of the text that earlier releases shipped here, so it is never taken for the user's."""
    joined: bool = False
    """Its entries went in among the user's, or another framework's."""
    yours: tuple[str, ...] = ()
    """Marks of the shipped keys and items that the user had in the file first, and so keeps."""
    closed: bool = False
    """The release ships it for its owner alone to read."""
    ignored: bool = False
    """Git ignored the file when it was last asked."""
    key_steps: tuple[KeyStep, ...] = ()
    """The keys that have moved or gone between its base and the shipped text."""

    @property
    def is_plain(self) -> bool:
        """Whether there is no more to say of it than its owner and its shipped text."""
        shipped, base, optional_fields = self.shipped, self.base, self[3:]
        is_settled = base is shipped or base == shipped
        return type(shipped) is Blob and is_settled and not any(optional_fields)

    @property
    def has_local_text(self) -> bool:
        return (
            self.ignored or isinstance(self.shipped, LocalText) or isinstance(self.base, LocalText)
        )

    @property
    def is_awaited(self) -> bool:
        """Whether only another clone has installed it, and git has not brought it here."""
        return self.base is None and not self.guessed and self.shipped == UNKNOWN_TEXT

    def texts(self) -> Iterator[Blob]:
        for text in (self.shipped, self.base):
            if text:
                yield text
            if isinstance(text, LocalText) and text.shareable:
                yield text.shareable

    @property
    def replaced(self) -> bool:
        """Whether an upgrade replaces the file, and does not merge it."""
        return self.owner in REPLACED and not self.claimed

    def uninstalled(self) -> "Entry":
        """The entry as it is before the file first arrives."""
        return Entry(
            self.owner, self.shipped, None, self.executable, self.overrides, closed=self.closed
        )

    def settled(self) -> "Entry":
        """The entry once the file has all that the installed release ships."""
        return self._replace(
            base=self.shipped, waiting=False, guessed=False, lies_at=None, key_steps=()
        )


class Parts(NamedTuple):
    """Which files of a source are installed, and where. `only` and `skip` are as it ships them."""

    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    into: str = ""
    """A folder of the home with a final slash, or "" for its top."""
    without_furniture: bool = False
    """The repository's own README, licence and CI are left out."""
    stamps: Mapping[str, str] = {}
    """By layer, each stamp that had to make way for another framework's file."""

    def skipping(self, path: str) -> "Parts":
        """Without the file that the source installs at this path of the home."""
        return self._replace(skip=tuple(sorted({*self.skip, path.removeprefix(self.into)})))


class Level(NamedTuple):
    """How far some files have been migrated."""

    version: str | None
    layers: Mapping[str, int | None]
    migrations: tuple[Mapping[str, Any], ...] | None
    """As `Install.migrations`."""


class Install(NamedTuple):
    """One installed framework."""

    name: str | None
    version: str | None
    source: Mapping[str, Any]
    """Where the release came from, as far as that holds on every machine."""
    manifest: Mapping[str, Any]
    """The release's manifest as plain data, so that nothing but an upgrade needs the source."""
    answers: Mapping[str, str]
    moved: Mapping[str, str | None]
    """The paths that the framework's migrations have moved or removed."""
    leftovers: Mapping[str, str]
    """Files left at an old path until the user decides, each with its successor."""
    retired: Mapping[str, Entry]
    """Files that are no longer shipped and hold edits, until the user decides."""
    files: Mapping[str, Entry]
    withheld: Mapping[str, Entry] = {}
    """Files that it ships at paths that another framework owns."""
    parts: Parts = Parts()
    order: int = 0
    """Its place among the home's frameworks, from 1. It is 0 only while it is being planned."""
    revisions: Mapping[str, int] = {}
    """How often each answer has changed in committed files. `home` counts as one."""
    pinned: tuple[str, ...] = ()
    """The keys of answers that are the user's choice, though they are the same as the default."""
    former_secrets: Mapping[str, tuple[str, ...]] = {}
    """By key. They are kept to be masked, in the files and copies that still hold them."""
    doubted: Mapping[str, str] = {}
    """Each answer that was read out of one line and may hold the user's words, with its key."""
    migrations: tuple[Mapping[str, Any], ...] | None = ()
    """The release's, as plain data, since a downgrade has only the older release. None if the
    record was written without them."""
    ignored_level: Level | None = None
    """Where this machine's ignored files stand, if git has since brought the rest to another."""
    former_paths: tuple[str, ...] | None = None
    """The paths that the record had and has no more, which a late `--from` must not adopt again.
    None where the home's origin is known, so that `--from` adopts nothing."""

    @property
    def paths(self) -> set[str]:
        """Where its files lie or are headed, those of open items included."""
        moving = (entry.lies_at for entry in self.files.values() if entry.lies_at)
        return {*self.files, *moving, *self.retired, *self.leftovers}

    def following(self, old: "Install") -> "Install":
        """With the older record's paths that it lacks among its `former_paths`."""
        if self.former_paths is None:
            return self
        return self._replace(
            former_paths=tuple(sorted(old.paths.union(self.former_paths) - self.paths))
        )

    @property
    def level(self) -> Level:
        layers = {each["name"]: each["version"] for each in self.manifest.get("layers", ())}
        return Level(self.version, layers, self.migrations)

    @property
    def own_name(self) -> str | None:
        """The name that its manifest gives it."""
        name: str | None = self.manifest.get("framework", {}).get("name")
        return name

    @property
    def defaulted(self) -> frozenset[str]:
        """The keys of the answers that nobody gave, which follow the release's default."""
        defaults = {each["key"]: each.get("default") for each in self.manifest.get("questions", ())}
        alike = (key for key, answer in self.answers.items() if answer == defaults.get(key))
        return frozenset(alike).difference(self.pinned)

    def secrets(self) -> Iterator[tuple[str, str]]:
        """Each secret that it has or had, after its key."""
        for question in self.manifest.get("questions", ()):
            if question.get("secret") and question["key"] in self.answers:
                yield question["key"], self.answers[question["key"]]
        for key, former in self.former_secrets.items():
            yield from ((key, secret) for secret in former)

    def secrets_besides(self, current: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
        """Its secrets that are former ones once these are the secret answers."""
        marked = ((key, self.answers[key]) for key in current if key in self.answers)
        former: dict[str, tuple[str, ...]] = {}
        for key, secret in sorted({*self.secrets(), *marked}):
            if secret and secret != current.get(key) and not is_unknown(secret):
                former[key] = (*former.get(key, ()), secret)
        return former

    @property
    def is_organisation(self) -> bool:
        return is_organisation(self.manifest)

    def entries(self) -> Iterator[Entry]:
        """Of every kind, in a fixed order."""
        for table in (self.files, self.retired, self.withheld):
            yield from (table[path] for path in sorted(table))

    def blobs(self) -> dict[str, Blob]:
        """Every text that its entries name, by digest, in a fixed order."""
        found: dict[str, Blob] = {}
        for entry in self.entries():
            for text in entry.texts():
                found.setdefault(text.digest, text)
        return found


class Record(NamedTuple):
    """All that is installed in a home."""

    installs: Mapping[str, Install]
    """By name, in the order added. A home's only framework may have none, and is then ""."""

    @property
    def main(self) -> str:
        """The framework that is in focus unless another is: the one for agents, else the first."""
        if len(self.installs) < 2:
            return next(iter(self.installs), "")

        def rank(name: str) -> tuple[bool, ...]:
            manifest = self.installs[name].manifest
            tables = ("runtimes" in manifest, "contract" in manifest)
            return any(tables) and not is_organisation(manifest), *tables

        return max(self.installs, key=rank)

    def remember_secrets(self) -> None:
        """So that the command at work shows none of them."""
        for install in self.installs.values():
            for key, secret in install.secrets():
                remember(key, secret)

    def with_install(self, name: str, install: Install | None) -> "Record":
        if install is None:
            return Record({other: each for other, each in self.installs.items() if other != name})
        return Record({**self.installs, name: install})

    def holder(self, path: str) -> str | None:
        """The first framework that has a file at this path, or had one that is still open."""
        for name, install in self.installs.items():
            if path in install.files or path in install.retired or path in install.leftovers:
                return name
        return None

    def entry(self, path: str) -> Entry | None:
        """The entry of a file, whichever framework ships it."""
        installs = self.installs.values()
        return next((install.files[path] for install in installs if path in install.files), None)

    def blobs(self) -> dict[str, Blob]:
        """Every text that the record holds, by digest, in a fixed order."""
        installs = (self.installs[name] for name in sorted(self.installs))
        return {name: blob for install in installs for name, blob in install.blobs().items()}


class Stored(NamedTuple):
    """A record, and how it stands to the files that it was read from."""

    record: Record
    is_current: bool = True
    """Whether the files hold just this record. If not, the next run that writes will see to it."""
    is_format_1: bool = False
    is_repaired: bool = False
    """The committed files are in conflict or damaged, and this is what `doctor` makes of them."""
    departed: Mapping[str, Install] = {}
    """The frameworks that this machine had, until a pull brought their removal."""


def is_organisation(manifest: Mapping[str, Any]) -> bool:
    """Whether a framework is a company's or a team's layer, which has no law of its own."""
    try:
        authorities = {part["authority"] for part in manifest["contract"]["parts"]}
    except (KeyError, TypeError):  # a malformed table is reported where it is used
        return False
    return "organisation" in authorities and authorities.isdisjoint(("constitution", "standards"))


def damaged(location: str, cause: str) -> MosaicError:
    return MosaicError(
        "damaged-state",
        f"{location} is damaged ({cause}). Restore it from your dotfiles, or move the .mosaic "
        "folder aside and upgrade with --source, which adopts the home again.",
    )
