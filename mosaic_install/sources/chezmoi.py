"""Which of the user's files chezmoi keeps a copy of, by the names in its source folder.

Asking `chezmoi managed` would run the user's templates and fetch their externals.
"""

import os
import re
from functools import cached_property

from mosaic_install.home.folders import upwards
from mosaic_install.system.programs import find_program

_PREFIXES = re.compile(
    r"(?:create_|modify_|external_)?(?:exact_)?(encrypted_)?(?:private_)?(?:readonly_)?"
    r"(?:empty_)?(?:executable_)?"
)


class Chezmoi:
    def __init__(self) -> None:
        self.user = os.path.realpath(os.path.expanduser("~"))
        self._listings: dict[str, dict[str, str]] = {}

    def copy_of(self, place: str) -> str | None:
        """Where chezmoi's copy of a file lies."""
        inside = os.path.join(self.user, "")
        copy = self.source if place.startswith(inside) else None
        for name in place[len(inside) :].split(os.sep):
            copy = copy and self._listing(copy).get(name)
        return copy

    def exact_folder_over(self, place: str) -> str | None:
        """The folder from which `chezmoi apply` would delete a file that it has no copy of."""
        folder, copy = next(
            ((each, copy) for each in upwards(place) if (copy := self.copy_of(each))), (None, "")
        )
        return folder if os.path.basename(copy).startswith("exact_") else None

    @cached_property
    def source(self) -> str | None:
        data = os.environ.get("XDG_DATA_HOME") or os.path.join(self.user, ".local", "share")
        source = self._configured_source() or os.path.join(data, "chezmoi")
        root_file = os.path.join(source, ".chezmoiroot")
        if os.path.isfile(root_file):
            with open(root_file, "rb") as stream:
                source = os.path.join(source, os.fsdecode(stream.read().strip()))
        return source if os.path.isdir(source) else None

    def _configured_source(self) -> str | None:
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.join(self.user, ".config")
        program = os.path.isdir(os.path.join(config, "chezmoi")) and find_program("chezmoi")
        if not program:
            return None
        from subprocess import DEVNULL, run

        done = run([program, "source-path"], stdin=DEVNULL, capture_output=True)
        return os.fsdecode(done.stdout.strip())

    def _listing(self, folder: str) -> dict[str, str]:
        if folder not in self._listings:
            is_readable = os.path.isdir(folder) and os.access(folder, os.R_OK)
            self._listings[folder] = {
                _target_name(name): os.path.join(folder, name)
                for name in (os.listdir(folder) if is_readable else ())
                if not name.startswith(".")
            }
        return self._listings[folder]


def is_encrypted(copy: str) -> bool:
    found = _PREFIXES.match(os.path.basename(copy))
    return bool(found and found[1])


def _target_name(name: str) -> str:
    if is_encrypted(name):
        name = re.sub(r"\.(age|asc)$", "", name)
    name = _PREFIXES.sub("", name, count=1)
    name = f".{name[4:]}" if name.startswith("dot_") else name.removeprefix("literal_")
    return re.sub(r"(\.literal)?(\.tmpl)?$", "", name, count=1)
