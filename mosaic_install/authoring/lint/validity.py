"""What mosaic itself could not use, and would only say so on a user's machine."""

import posixpath
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from mosaic_install.agents.contract.layout import LAW, Layout
from mosaic_install.agents.contract.settings import parse_settings
from mosaic_install.agents.reasoning import frameworks
from mosaic_install.authoring.lint.subject import Flaw, Subject, Text
from mosaic_install.errors import MosaicError
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.release.templates import PLACEHOLDER


def unusable(subject: Subject) -> Iterator[Flaw]:
    release, layout = subject.release, subject.layout
    keys = {"home", *(question.key for question in release.manifest.questions)}
    for text in subject.texts:
        lines = text.text.split("\n") if release.files[text.installed].rule.template else ()
        for number, line in enumerate(lines, 1):
            for key in set(PLACEHOLDER.findall(line)) - keys:
                yield Flaw(text.source, number, f"No question asks for {{{{ {key} }}}}.")
        try:
            if layout and (parser := _parser(layout, text)):
                parser(text.text, text.source)
        except MosaicError as error:
            yield Flaw(text.source, None, str(error))
    for part in layout.parts if layout else ():
        shipped = any(fnmatchcase(path, part.path) for path in release.files)
        if not shipped and (part.authority in LAW or part.per_runtime):
            yield Flaw(MANIFEST, None, f"[contract] names {part.path}, which is not shipped.")


def _parser(layout: Layout, text: Text) -> Callable[[str, str], object] | None:
    if any(p.authority in LAW and fnmatchcase(text.installed, p.path) for p in layout.parts):
        return parse_settings
    folder, name = posixpath.split(text.installed)
    if (
        folder == layout.reasoning.get("shipped")
        and name.endswith(".md")
        and name.lower() != "readme.md"
    ):
        return frameworks.parse
    return None
