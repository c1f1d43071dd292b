"""What mosaic itself could not use, and would only say so on a user's machine."""

from collections.abc import Iterator

from mosaic_install.authoring.framework import source_path
from mosaic_install.authoring.lint.subject import Flaw, Subject
from mosaic_install.release.templates import PLACEHOLDER, keys_in
from mosaic_install.system.names import fault_on_windows


def unasked(subject: Subject) -> Iterator[Flaw]:
    """Placeholders that no question fills in."""
    release = subject.release
    keys = {"home", *(question.key for question in release.manifest.questions)}
    for text in subject.texts:
        unknown = keys_in(release, text.installed) - keys
        for number, line in enumerate(text.text.split("\n") if unknown else (), 1):
            for key in unknown.intersection(key for key, _ in PLACEHOLDER.findall(line)):
                yield Flaw(text.source, number, f"No question asks for {{{{ {key} }}}}.")


def impossible_on_windows(subject: Subject) -> Iterator[Flaw]:
    for path in subject.release.files:
        if cause := fault_on_windows(path):
            yield Flaw(source_path(subject.release, path), None, f"{path} {cause}.")
