"""What a framework has shipped over the years, to judge a home by without asking the planner."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mosaic_install.authoring.matrix.trial import Trial, sample_answer
from mosaic_install.home.files import digest
from mosaic_install.plan.lifting.overrides import confirm_reworded
from mosaic_install.release.manifest import Manifest
from mosaic_install.release.migrations import Step, migrations
from mosaic_install.release.release import Shipped
from mosaic_install.release.templates import render
from mosaic_install.sources.source import Source
from mosaic_install.text.encoding import decode
from mosaic_install.text.markdown import MARKER


class Shipments(NamedTuple):
    """Each release's files, filled in as they are for one home."""

    manifest: Manifest
    current: Mapping[str, Shipped]
    releases: list[Mapping[str, Shipped]]
    stamps: set[str]
    steps: list[Step]

    def is_managed(self, path: str) -> bool:
        """Whether any release has claimed a path for more than a first draft of the user's."""
        return path in self.stamps or any(
            path in files and files[path].rule.owner != "user" for files in self.releases
        )


def shipments_for(source: Source, trial: Trial) -> Shipments:
    old = trial.old_install
    known = {"home": trial.root}
    for install in filter(None, (old, trial.install)):  # each release has its own defaults
        known |= {
            key: each for key, each in install.answers.items() if key not in install.defaulted
        }
    releases = [*source.past(), source.release]
    rendered = rendered_releases(source, known)
    manifest = source.release.manifest
    stamps = {layer.stamp for release in releases for layer in release.manifest.layers}
    stamps |= {manifest.legacy.stamp} if manifest.legacy else set()
    steps = [step for migration in migrations(source.release) for step in migration.steps]
    return Shipments(manifest, rendered[-1], rendered, stamps, steps)


def rendered_releases(source: Source, known: Mapping[str, str]) -> list[Mapping[str, Shipped]]:
    """Oldest first, with a sample for each answer that is not `known`."""
    return [
        render(
            release,
            {**{q.key: sample_answer(q.default) for q in release.manifest.questions}, **known},
            refuse=False,
        )
        for release in (*source.past(), source.release)
    ]


def lines(data: bytes, steps: Iterable[Step]) -> dict[str, str]:
    """A file's lines, each under a form that survives lifting and the steps that rewrite text."""
    text = decode(data)
    if text is None:
        return {digest(data): "(binary content)"}
    rewrites = [step for step in steps if step.do in ("rewrite-path", "rename-clause")]
    names = sorted({name for step in rewrites for name in (step.old, step.new)}, key=len)
    blanked = re.sub("|".join(map(re.escape, names[::-1])), "…", text) if names else text
    forms = re.sub(f"(?m)^{MARKER}", "", confirm_reworded(blanked)).split("\n")
    pairs = zip(forms, text.split("\n"), strict=True)
    return {" ".join(form.split()): line.strip() for form, line in pairs if form.strip()}
