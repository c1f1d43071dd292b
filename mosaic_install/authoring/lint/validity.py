"""What mosaic itself could not use, and would only say so on a user's machine."""

from collections.abc import Iterator

from mosaic_install.authoring.lint.subject import Flaw, Subject
from mosaic_install.release.templates import PLACEHOLDER


def unasked(subject: Subject) -> Iterator[Flaw]:
    """Placeholders that no question fills in."""
    release = subject.release
    keys = {"home", *(question.key for question in release.manifest.questions)}
    for text in subject.texts:
        lines = text.text.split("\n") if release.files[text.installed].rule.template else ()
        for number, line in enumerate(lines, 1):
            for key in set(PLACEHOLDER.findall(line)) - keys:
                yield Flaw(text.source, number, f"No question asks for {{{{ {key} }}}}.")
