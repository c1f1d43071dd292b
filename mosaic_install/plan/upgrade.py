"""An upgrade, from top to bottom. A first install and an adoption are upgrades too."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from mosaic_install.home.files import Blob
from mosaic_install.home.state import Entry, State
from mosaic_install.home.view import Home
from mosaic_install.plan import layers, slips
from mosaic_install.plan.answers import Answering, answer
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finish import finish
from mosaic_install.plan.lifting import Earlier
from mosaic_install.plan.model import Plan
from mosaic_install.plan.relocate import relocate
from mosaic_install.plan.renames import follow_renames
from mosaic_install.plan.settle import is_settled, next_entry, settle
from mosaic_install.plan.standing import Standing, nothing, recorded
from mosaic_install.release.migrations import Migration, Step, migrations
from mosaic_install.release.release import Shipped
from mosaic_install.release.sources import LOCAL_SOURCE, Source
from mosaic_install.release.templates import render


class Request(NamedTuple):
    command: str = "upgrade"
    answering: Answering = Answering()
    from_version: str | None = None
    force: bool = False
    history: bool = False


def plan(home: Home, source: Source, request: Request) -> Plan:
    release, manifest = source.release, source.release.manifest
    if not request.force:
        slips.refuse_wrong_source(home, release)
    if home.state and home.private != manifest.private:
        slips.refuse_private_claims(home, release.files)
    home.private = tuple({*home.private, *manifest.private})
    draft = Draft(home)

    # Where does the home stand?
    found = _standing(draft, source, request)
    standing = found or nothing()
    stamps = layers.read_stamps(draft, manifest, standing)
    if not request.force:
        slips.refuse_downgrade(home, release, standing, stamps)

    # Migrations say where files go. They rearrange the draft and `standing`, never the disk.
    all_migrations = migrations(release)
    due = layers.pending(all_migrations, stamps, standing.version) if found else []
    steps = [step for migration in due for step in migration.steps]
    managed = [entry.at or path for path, entry in standing.files.items()] if steps else []
    if steps:
        from mosaic_install.plan import adoption, mentions, migrate

        if home.state:
            adoption.adopt_strays(draft, standing, source, lambda path: _is_moving(path, steps))
        migrate.migrate(draft, standing, steps, release.files)

    answers = answer(manifest, standing.answers, request.answering, fresh=not found)
    shipped = render(release, answers | {"home": home.root})
    follow_renames(draft, standing, shipped, source.past)
    if any(standing.doubts.values()):
        from mosaic_install.plan.doubts import dispel

        dispel(draft, standing, shipped)
    last = home.json(LOCAL_SOURCE)
    if not request.force and any(source.local.get(key) != last.get(key) for key in ("path", "url")):
        slips.refuse_unrelated(home, release, standing)

    # Old paths are emptied first, then each shipped file gets its decision.
    moved = _moved(all_migrations)
    earlier = _earlier(source, moved, answers, home)
    files = relocate(draft, standing, shipped, earlier)
    for path, new in shipped.items():
        old = standing.files.get(path)
        if old and is_settled(old, new):
            files[path] = old
        elif path not in files:
            files[path] = settle(draft, path, next_entry(path, old, new), old, earlier)
    if draft.state and any(standing.answers.get(k, v) != v for k, v in answers.items()):
        _note_unreached(draft, standing, files)

    leftovers = {
        p: heir for p, heir in standing.leftovers.items() if p not in files and draft.read(p)
    }
    draft.state = state = State(
        manifest.name,
        release.version,
        source.portable,
        manifest.data,
        answers,
        moved,
        leftovers,
        files,
    )
    if steps:
        mentions.update_mentions(draft, state, manifest, steps)
        migrate.report_bystanders(draft, steps, shipped)
        migrate.report_other_case(draft, steps, shipped)
        managed += (*files, *mentions.users_files(draft, state, manifest))
        managed += (layer.stamp for layer in manifest.layers)
    layers.write_stamps(draft, manifest, stamps, due)
    draft.write_json(LOCAL_SOURCE, source.local)
    return finish(draft, request.command, standing.version, filter(home.has, set(managed)))


def _standing(draft: Draft, source: Source, request: Request) -> Standing | None:
    """From the record, else by adoption. None is a home with nothing of the framework in it."""
    if draft.state and (request.from_version or request.history):
        from mosaic_install.plan.doubts import reconsider

        return reconsider(draft, recorded(draft), source, request.from_version)
    if draft.state:
        return recorded(draft)
    from mosaic_install.plan.adoption import adopt

    standing = adopt(draft, source, request.from_version)
    if standing is None and not request.force:
        slips.refuse_unrecognised(draft, request.command)
    return standing


def _is_moving(path: str, steps: Sequence[Step]) -> bool:
    return any(step.do in ("move", "remove") and step.follow(path) is not None for step in steps)


def _moved(all_migrations: Sequence[Migration]) -> dict[str, str | None]:
    steps = (step for migration in all_migrations for step in migration.steps)
    return {step.old: step.new or None for step in steps if step.do in ("move", "remove")}


def _earlier(
    source: Source, moved: Mapping[str, str | None], answers: Mapping[str, str], home: Home
) -> Earlier:
    """Past releases are opened only when a framework file turns out to be edited."""

    @cache
    def rendered() -> list[Mapping[str, Shipped]]:
        from mosaic_install.plan.adoption import as_installed

        return [as_installed(home, release, dict(answers)) for release in source.past()]

    def texts(path: str) -> Iterator[Blob]:
        moves_back = (Step("move", "", new, old) for old, new in moved.items() if new)
        paths = {path, *filter(None, (step.follow(path) for step in moves_back))}
        return (files[each].blob for files in rendered() for each in paths if each in files)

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
