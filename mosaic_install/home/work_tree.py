"""What the user's own repositories would commit, by the user's own settings."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from mosaic_install.closing import close_later
from mosaic_install.home import probes
from mosaic_install.home.files import File, read_node


class Treatment(NamedTuple):
    """How git treats one path."""

    is_tracked: bool
    is_ignored: bool
    """Git leaves it out, or leaves out the edits to it."""
    filter: str | None
    """What its text goes through on the way in, such as git-crypt."""


class WorkTree:
    """`git_dir` names a repository that lies apart from its work tree, as for dotfiles."""

    def __init__(self, top: str, git_dir: str | None = None) -> None:
        self.top, self.git_dir = top, git_dir
        self._known: dict[str, Treatment | None] = {}

    def treatment(self, place: str, soon: Iterable[str] = ()) -> Treatment | None:
        """None if git cannot say. The places that are needed `soon` share the one call."""
        if place not in self._known:
            inside = os.path.join(self.top, "")
            places = {place, *(each for each in soon if each.startswith(inside))}
            self._learn({each[len(inside) :].replace(os.sep, "/"): each for each in places})
        return self._known[place]

    def _learn(self, places: dict[str, str]) -> None:
        paths = [f"./{name}" for name in places]  # or a leading `:` would have a meaning
        ignored = self._ask("check-ignore", "--no-index", "--stdin", paths=paths)
        filters = self._ask("check-attr", "--stdin", "filter", paths=paths)
        if ignored is None or filters is None or self._index is None:
            self._known |= dict.fromkeys(places.values())
            return
        left_out = set(ignored)
        for path, (name, place), value in zip(paths, places.items(), filters[2::3], strict=True):
            tag = self._index.get(name)
            # The tags of skip-worktree and assume-unchanged, which keep edits on one machine.
            is_ignored = (tag == "S" or tag.islower()) if tag else path in left_out
            is_plain = value in ("unspecified", "unset", "set", "lfs")
            self._known[place] = Treatment(bool(tag), is_ignored, None if is_plain else value)

    @cached_property
    def _index(self) -> dict[str, str] | None:
        rows = self._ask("ls-files", "-v")
        return None if rows is None else {row[2:]: row[0] for row in rows}

    def excludes(self) -> str | None:
        """The list of ignores that lies in the repository itself, and is never committed."""
        from mosaic_install.system.git import answer

        said = answer([*self.options, "rev-parse", "--git-path", "info/exclude"])
        return os.path.normpath(os.path.join(self.top, said.removesuffix("\n"))) if said else None

    @property
    def options(self) -> list[str]:
        """What points a git command at it."""
        apart = ["--git-dir", self.git_dir, "--work-tree", self.top] if self.git_dir else []
        return ["-C", self.top, *apart]

    def _ask(self, command: str, *arguments: str, paths: Iterable[str] = ()) -> list[str] | None:
        from mosaic_install.system.git import ask  # most homes are in no repository

        return ask([*self.options, command, "-z", *arguments], paths)


def dotfiles_repositories() -> list[WorkTree]:
    """The bare repositories whose work tree is the user's own folder.

    Nothing in that folder points to one. But only a repository with a work tree has an index, and
    these are the places where people, yadm and vcsh put them.
    """
    user = os.path.realpath(os.path.expanduser("~"))
    data = os.environ.get("XDG_DATA_HOME") or os.path.join(user, ".local", "share")
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.join(user, ".config")
    places = [
        *_candidates(user),
        *_candidates(os.path.join(data, "yadm")),
        *_candidates(os.path.join(config, "vcsh", "repo.d")),
    ]
    return [
        WorkTree(user, place)
        for place in places
        if all(probes.is_file(os.path.join(place, name)) for name in ("index", "HEAD"))
    ]


def _candidates(folder: str) -> Iterator[str]:
    """Other folders are left unread, since macOS asks the user before it opens some."""
    for name in sorted(os.listdir(folder)) if os.access(folder, os.R_OK) else ():
        is_likely = name.startswith(".") or name.endswith(".git") or "dotfiles" in name.lower()
        if is_likely and name != ".git":
            yield os.path.join(folder, name)


def future_repository(top: str) -> WorkTree | None:
    """A folder as git would see it just after `git init`, if a `.gitignore` says that is likely."""
    ignores = read_node(os.path.join(top, ".gitignore"), ".gitignore")
    if not isinstance(ignores, File):
        return None
    if ignores.data.startswith(b"#"):  # it may have only the lines that mosaic wrote
        from mosaic_install.text.ignores import has_users_lines

        if not has_users_lines(ignores.data):
            return None
    from tempfile import TemporaryDirectory

    from mosaic_install.system.git import ask

    scratch = TemporaryDirectory()
    close_later(scratch.cleanup)
    ask(["init", "--quiet", "--bare", "--template=", scratch.name], ())
    return WorkTree(top, scratch.name)
