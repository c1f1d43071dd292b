"""Every lint by name, and the findings that are left once the `[lint]` table has had its say."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from mosaic_install.authoring.lint import keys, law, links, personal, user_files, validity
from mosaic_install.authoring.lint.subject import Lint, Subject, settings_of, texts_of
from mosaic_install.sources.source import Source

CHECKS: dict[str, Lint] = {
    "home-path": personal.home_paths,
    "email": personal.emails,
    "secret": personal.secrets,
    "deny": personal.denied,
    "user-file": user_files.filled_in,
    "length": law.too_long,
    "duplicate": law.stated_twice,
    "link": links.broken_links,
    "key": keys.misfitting_steps,
    "invalid": validity.unasked,
    "windows-name": validity.impossible_on_windows,
}
_NOT_FOR_EXAMPLES = ("home-path", "email", "secret", "deny", "user-file", "duplicate")


class Finding(NamedTuple):
    check: str
    path: str
    line: int | None
    message: str


def lint(
    source: Source, deny: Sequence[str] = (), extra: Sequence[tuple[str, Lint]] = ()
) -> list[Finding]:
    """An `extra` lint takes the place of the one of its name."""
    checks = CHECKS | dict(extra)
    release = source.release
    settings = settings_of(release, list(checks))
    settings = settings._replace(deny=[*settings.deny, *deny])
    subject = Subject(release, source.past(), texts_of(release), settings)
    history = (release.manifest.history or "").rstrip("/")
    examples = [*settings.examples, *(f"{history}/*/{place}" for place in settings.examples)]
    found = set()
    for name, check in checks.items():
        spared = examples if name in _NOT_FOR_EXAMPLES else []
        texts = [text for text in subject.texts if not _is_among(text.source, spared)]
        for flaw in check(subject._replace(texts=texts)):
            if not _is_among(flaw.path, [*spared, *settings.ignore.get(name, ())]):
                found.add(Finding(name, *flaw))
    return sorted(found, key=lambda f: (f.path, f.line or 0, f.check, f.message))


def _is_among(path: str, patterns: Sequence[str]) -> bool:
    """A pattern names files, or a folder and all in it."""
    stems = (pattern.removeprefix("./").removesuffix("/") for pattern in patterns)
    return any(fnmatchcase(f"{path}/", f"{stem}/*") for stem in stems)
