"""Every lint by name, and the findings that are left once the `[lint]` table has had its say."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from mosaic_install.agents.contract import layout
from mosaic_install.agents.harness import runtimes
from mosaic_install.authoring.lint import law, links, personal, user_files, validity
from mosaic_install.authoring.lint.subject import Lint, Subject, settings_of, texts_of
from mosaic_install.release.manifest import MANIFEST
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
    "clause": links.broken_references,
    "invalid": validity.unusable,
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
    """An `extra` lint may share its name with another, and then `[lint] ignore` covers both."""
    checks = [*CHECKS.items(), *extra]
    release = source.release
    settings = settings_of(release, [name for name, _ in checks])
    settings = settings._replace(deny=[*settings.deny, *deny])
    tables, manifest = release.manifest.data, f"{release.tree.name}/{MANIFEST}"
    parts = layout.parse(tables["contract"], manifest) if "contract" in tables else None
    runtimes.parse(tables.get("runtimes", {}), manifest)
    subject = Subject(release, source.past(), texts_of(release), settings, parts)
    history = (release.manifest.history or "").rstrip("/")
    examples = [*settings.examples, *(f"{history}/*/{place}" for place in settings.examples)]
    found = set()
    for name, check in checks:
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
