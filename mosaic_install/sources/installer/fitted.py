"""An installer's output as a Tree, with the home's own values where runs differ."""

import posixpath
from collections.abc import Callable, Iterable, Sequence

from mosaic_install.home.files import Blob, LocalText, digest
from mosaic_install.release.tree import FolderTree, SourceFile, Tree
from mosaic_install.sources.installer.outputs import Kept
from mosaic_install.sources.installer.volatile import with_values_of
from mosaic_install.text.encoding import decode, encode_verbatim, verbatim

Models = Callable[[str], Iterable[bytes]]
"""The texts that a path takes its values from. The last that has a value wins."""
Blanked = Callable[[bytes, Sequence[str]], bytes | None]
"""A text without this machine's facts, given the patterns of what varies in it."""


class FittedTree:
    def __init__(
        self, kept: Kept, name: str, models: Models, blanked: Blanked, top: str = ""
    ) -> None:
        self.name = posixpath.join(name, top).rstrip("/")
        self._files = FolderTree(kept.folder, name=name)
        self._kept, self._models, self._top = kept, models, top
        self._blanked = blanked

    def file(self, path: str) -> SourceFile | None:
        path = posixpath.join(self._top, path)
        file = self._files.file(path)
        return self._fitted(path, file) if file and path not in self._kept.fleeting else None

    def files(self, folder: str, skip: Callable[[str], bool]) -> dict[str, SourceFile] | None:
        folder = posixpath.join(self._top, folder)
        files = self._files.files(folder, skip)
        if files is None:
            return None
        paths = {name: posixpath.join(folder, name) for name in files}
        fleeting = set(self._kept.fleeting)
        return {
            n: self._fitted(path, files[n]) for n, path in paths.items() if path not in fleeting
        }

    def folders(self, folder: str) -> list[str]:
        return self._files.folders(posixpath.join(self._top, folder))

    def subtree(self, folder: str) -> Tree:
        top = posixpath.join(self._top, folder)
        return FittedTree(self._kept, self._files.name, self._models, self._blanked, top)

    def _fitted(self, path: str, file: SourceFile) -> SourceFile:
        patterns = self._kept.patterns.get(path, ())
        data = written = file.blob.read()
        if patterns and (text := verbatim(data)):
            for model in self._models(path):
                text = with_values_of(decode(model) or "", text, patterns)
            data = encode_verbatim(text, data)
        general = self._blanked(written, patterns)
        if general == data:
            return file
        template = None if general is None else Blob(digest(general), lambda _: general)
        return file._replace(blob=LocalText.made(data, template))
