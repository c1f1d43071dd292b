"""An upgrade, from top to bottom. A first install and an adoption are upgrades too."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from mosaic_install.home.files import Blob
from mosaic_install.home.record import Entry, Install
from mosaic_install.home.view import Home
from mosaic_install.plan import guards
from mosaic_install.plan.answers import Answering, answer
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.rescue import Earlier
from mosaic_install.plan.migration import layers
from mosaic_install.plan.model import Intent
from mosaic_install.plan.relocate import relocate
from mosaic_install.plan.renames import changed_overrides, follow_renames
from mosaic_install.plan.settle import is_settled, next_entry, settle
from mosaic_install.plan.standing import Standing, nothing, recorded
from mosaic_install.release.migrations import Step, migrations, moved_paths
from mosaic_install.release.release import Shipped
from mosaic_install.release.templates import render
from mosaic_install.sources.origin import LOCAL_SOURCE
from mosaic_install.sources.source import Source


class Request(NamedTuple):
    intent: Intent = Intent("upgrade")
    answering: Answering = Answering()
    from_version: str | None = None
    force: bool = False
    history: bool = False


def plan(home: Home, source: Source, request: Request) -> Draft:
    release, manifest = source.release, source.release.manifest
    if not request.force:
        guards.refuse_wrong_source(home, release)
    if home.install and home.private != manifest.private:
        guards.refuse_private_claims(home, release.files)
    home.private = tuple({*home.private, *manifest.private})
    draft = Draft(home, request.intent)

    # 1. Where does the home stand? Each file gets its base, and each layer its stamp.
    found = _standing(draft, source, request)
    standing = found or nothing()
    stamps = layers.read_stamps(draft, manifest, standing)
    if not request.force:
        guards.refuse_downgrade(home, release, standing, stamps)

    # 2. Where does each file go? Migrations say, and renames are found from the text.
    all_migrations = migrations(release)
    due = layers.pending(all_migrations, stamps, standing.version) if found else []
    if steps := [step for migration in due for step in migration.steps]:
        from mosaic_install.plan.migration.steps import conclude, rearrange

        rearrange(draft, standing, steps, source)
    answers = answer(manifest, standing.answers, request.answering, fresh=not found)
    shipped = render(release, answers | {"home": home.root})
    follow_renames(draft, standing, shipped, source.past)
    if changes := changed_overrides(standing, shipped):
        from mosaic_install.plan.overrides_moves import follow_overrides

        follow_overrides(draft, standing, shipped, changes)
    if not request.force:
        guards.refuse_unrelated(home, source, standing)

    # 3. What does each file hold? Old paths are emptied, then every shipped file is decided.
    moved = moved_paths(all_migrations)
    files = _settle_all(draft, standing, shipped, _earlier(source, moved, answers, home))
    if home.install and any(standing.answers.get(k, v) != v for k, v in answers.items()):
        _note_unreached(draft, standing, files)

    # 4. The new record, and the steps and stamps that need the final layout.
    draft.install = Install(
        name=manifest.name,
        version=release.version,
        source=source.portable,
        manifest=manifest.data,
        answers=answers,
        moved=moved,
        leftovers={
            p: to for p, to in standing.leftovers.items() if p not in files and draft.read(p)
        },
        files=files,
    )
    draft.preserve = conclude(draft, steps, release) if steps else set()
    layers.write_stamps(draft, manifest, stamps, due)
    draft.write_json(LOCAL_SOURCE, source.local)
    draft.leaving = standing.version or draft.leaving
    return draft


def _settle_all(
    draft: Draft, standing: Standing, shipped: Mapping[str, Shipped], earlier: Earlier
) -> dict[str, Entry]:
    if any(standing.doubts.values()):
        from mosaic_install.plan.adoption.doubts import dispel

        dispel(draft, standing, shipped)
    files = relocate(draft, standing, shipped, earlier)
    for path, new in shipped.items():
        old = standing.files.get(path)
        if old and is_settled(old, new):
            files[path] = old
        elif path not in files:
            files[path] = settle(draft, path, next_entry(path, old, new), old, earlier)
    return files


def _standing(draft: Draft, source: Source, request: Request) -> Standing | None:
    """From the record, else by adoption. None is a home with nothing of the framework in it."""
    if draft.install and (request.from_version or request.history):
        from mosaic_install.plan.adoption.doubts import reconsider

        return reconsider(draft, recorded(draft), source, request.from_version)
    if draft.install:
        return recorded(draft)
    from mosaic_install.plan.adoption.adopt import adopt

    standing = adopt(draft, source, request.from_version)
    if standing is None and not request.force:
        guards.refuse_unrecognised(draft, request.intent)
    return standing


def _earlier(
    source: Source, moved: Mapping[str, str | None], answers: Mapping[str, str], home: Home
) -> Earlier:
    """Past releases are opened only when a framework file turns out to be edited."""

    @cache
    def texts(path: str) -> list[Blob]:
        from mosaic_install.plan.adoption.adopt import as_installed

        moves_back = (Step("move", "", new, old) for old, new in moved.items() if new)
        paths = frozenset({path, *filter(None, (step.follow(path) for step in moves_back))})
        rendered = (as_installed(home, release, answers) for release in source.past_at(paths))
        return list(dict.fromkeys(file.blob for files in rendered for file in files.values()))

    return texts


def _note_unreached(draft: Draft, standing: Standing, files: Mapping[str, Entry]) -> None:
    """A user's file is rendered once, so a changed answer does not reach it."""
    for path, entry in files.items():
        old = standing.files.get(path)
        if entry.owner == "user" and old and old.shipped != entry.shipped and draft.has(path):
            draft.notes.append(
                f"{path} is yours, so changed answers are not written into it. Edit it, or "
                f"render it again with `mosaic restore {path}`."
            )
