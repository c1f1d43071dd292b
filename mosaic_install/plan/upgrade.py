"""An upgrade, from top to bottom. A first install and an adoption are upgrades too."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mosaic_install.home.paths import is_state
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home
from mosaic_install.plan import guards
from mosaic_install.plan.answers import Answering, Answers, answer, tell_of_changes
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finishing.committing import with_templates
from mosaic_install.plan.frameworks.inheriting import with_inherited_bases
from mosaic_install.plan.frameworks.ownership import withheld, without_clashes
from mosaic_install.plan.frameworks.roster import settle_roster
from mosaic_install.plan.lineage.past_texts import past_texts
from mosaic_install.plan.migration import layers
from mosaic_install.plan.migration.schedule import scheduled
from mosaic_install.plan.model import Intent
from mosaic_install.plan.per_file.access import follow_access
from mosaic_install.plan.per_file.deleted_folders import spare_deleted_folders
from mosaic_install.plan.per_file.joining import with_shared_files
from mosaic_install.plan.per_file.overrides_moves import follow_overrides
from mosaic_install.plan.per_file.perform import follow_routes
from mosaic_install.plan.per_file.route import Route, routes
from mosaic_install.plan.per_file.waiting import settled_by_hand
from mosaic_install.plan.standing import Standing
from mosaic_install.release.manifest import Manifest, installed_manifest
from mosaic_install.release.migrations import migrations, moved_paths
from mosaic_install.release.release import Release, Shipped
from mosaic_install.release.templates import render
from mosaic_install.sources.source import Source

UPGRADE = Intent("upgrade", "milestone")


class Request(NamedTuple):
    intent: Intent = UPGRADE
    answering: Answering = Answering()
    from_version: str | None = None
    force: bool = False
    history: bool = False
    """Whether the user supplied past releases, which may settle what waits."""
    named: bool = False
    """Whether the user said which framework the source is for."""
    may_go_back: bool = False
    """Something else, such as a package manager, has chosen the release."""


def plan(home: Home, source: Source, request: Request, name: str | None = None) -> Draft:
    """The upgrade of one framework, by default the one in focus."""
    draft = Draft(home, request.intent)
    with draft.focused(home.focus if name is None else name):
        bring(draft, source, request)
    return settle_roster(draft)


def bring(draft: Draft, source: Source, request: Request) -> None:
    """Bring the framework in focus to its source's release. Several can share one draft."""
    home = draft.home

    # 1. What is on offer? The chosen parts, less any path that another framework owns.
    source = _with_choices_followed(draft, source)
    guard = guards.Guard(home, source, request.force, request.named)
    guard.check_source()
    source, clashing = _take_offer(draft, source)
    release, manifest = source.release, source.release.manifest

    # 2. Where does the home stand? Each file gets its base, and each layer its stamp.
    found = _standing(draft, source, request)
    if found is None:
        guard.check_empty_handed(request.intent)
    standing = found or _newly_come(home)
    stamps = layers.read_stamps(draft, manifest, standing)
    if not request.may_go_back:
        guard.check_direction(standing, stamps)

    # 3. Which migrations are due? They say what has moved.
    known = migrations(release)
    schedule = scheduled(home, release, known, found, stamps)
    standing = schedule.rearrange(draft, standing, source)

    # 4. What does this home get? The release, with the answers filled in.
    answers = answer(manifest, standing, request.answering, fresh=not found)
    fillings = answers.current | {"home": home.root}
    shipped = render(release, fillings)

    # 5. Where does each file go? Renames that no migration states are found from the text.
    standing = _with_renames(draft, standing, shipped, source)
    guard.check_related(standing, shipped, request.intent)
    if home.install and "run" in source.portable:
        from mosaic_install.plan.lineage.typed_words import with_typed_words

        standing = with_typed_words(home, standing, shipped, source)
    standing = schedule.enter_key_steps(draft, standing, shipped)
    standing = _with_doubts_settled(draft, standing, shipped)
    all_routes = _routes(draft, standing, shipped)

    # 6. What becomes of each file? Its facts give one decision, and that gives its outcome.
    install = _next_install(draft, source, standing, answers, shipped)._replace(
        moved=moved_paths(known),
        migrations=layers.to_record(home, manifest, known),
        withheld=withheld(render(clashing, fillings)),
    )
    earlier = past_texts(home, source, all_routes, install.moved, answers.chosen)
    follow_overrides(draft, all_routes, shipped)
    install = follow_routes(draft, install, all_routes, earlier)
    draft.install = with_templates(install, shipped, earlier)
    tell_of_changes(draft, standing, answers, all_routes)

    # 7. What needs the final layout: the last steps of migrations, modes and owners, and stamps.
    schedule.complete(draft, all_routes)
    if any(route.is_move for route in all_routes):
        from mosaic_install.plan.lineage.folders import tell_of_stranded_files

        tell_of_stranded_files(draft, all_routes)
    follow_access(draft)
    layers.write_stamps(draft, manifest, stamps, schedule.due)

    # 8. What the user should know of the release, and what this machine remembers of its source.
    _add_preview(draft, source, standing, all_routes, answers)
    draft.notes += dict.fromkeys(source.notes)
    draft.memories[draft.focus] = source.local
    draft.leaving[draft.focus] = standing.version


def recorded(home: Home) -> Standing:
    """Where the record says that a home stands, with what the user has settled by hand since."""
    install = home.installed()
    return Standing(
        version=install.version,
        layers={layer.name: layer.version for layer in installed_manifest(home).layers},
        files={**install.retired, **install.files, **settled_by_hand(Draft(home))},
        answers=install.answers,
        defaulted=install.defaulted,
        doubted=install.doubted,
        former_paths=install.former_paths,
    )


def _with_choices_followed(draft: Draft, source: Source) -> Source:
    if not (source.parts.only or source.parts.skip):
        return source
    from mosaic_install.plan.lineage.choices import follow_choices

    return follow_choices(draft, source)


def _take_offer(draft: Draft, source: Source) -> tuple[Source, Release]:
    """What `without_clashes` gives. The draft goes by the release's manifest from here on."""
    draft.manifests[draft.focus] = source.release.manifest  # a file's format may prevent a clash
    source, clashing = without_clashes(draft, source)
    manifest = source.release.manifest  # whose stamps may have made way
    draft.manifests[draft.focus] = manifest
    draft.home.keep_out(manifest.private)
    draft.keep_out(manifest.private)
    return source, clashing


def _standing(draft: Draft, source: Source, request: Request) -> Standing | None:
    """From the record, else by adoption. None is a home with nothing of the framework in it."""
    if not draft.install:
        from mosaic_install.plan.adoption.adopt import adopt
        from mosaic_install.plan.adoption.strangers import without_strangers

        if request.intent.may_start and not request.from_version and draft.names(""):
            source = without_strangers(draft, source)
        return adopt(draft, source, request.from_version)
    standing = recorded(draft.home)
    old, new = draft.install.parts.into, source.parts.into
    if old != new:
        standing = standing.renamed({path: new + path.removeprefix(old) for path in standing.files})
    if request.from_version or request.history:
        from mosaic_install.plan.adoption.doubts import reconsider

        return reconsider(draft, standing, source, request.from_version)
    return standing


def _newly_come(home: Home) -> Standing:
    """What is in the folder already may yet prove to be an earlier release."""
    is_empty = all(map(is_state, home.names("")))
    return Standing(former_paths=None if is_empty else ())


def _with_renames(
    draft: Draft, standing: Standing, shipped: Mapping[str, Shipped], source: Source
) -> Standing:
    files = standing.files.items()
    if all(path in shipped and old.shipped == shipped[path].blob for path, old in files):
        return standing
    from mosaic_install.plan.lineage.renames import follow_renames, texts_of

    return follow_renames(draft, standing, texts_of(shipped), source.past)


def _with_doubts_settled(
    draft: Draft, standing: Standing, shipped: Mapping[str, Shipped]
) -> Standing:
    if not any(standing.possible_bases.values()):
        return standing
    from mosaic_install.plan.adoption.doubts import without_harmless_doubts

    return without_harmless_doubts(draft, standing, shipped)


def _routes(draft: Draft, standing: Standing, shipped: Mapping[str, Shipped]) -> list[Route]:
    """A file that others have entries in never moves, and a deleted folder stays deleted."""
    found = with_inherited_bases(draft, routes(draft, standing, shipped))
    found = with_shared_files(draft, found)
    return spare_deleted_folders(draft, standing, found)


def _next_install(
    draft: Draft,
    source: Source,
    standing: Standing,
    answers: Answers,
    shipped: Mapping[str, Shipped],
) -> Install:
    """The framework's record under the release, before any file has followed its route."""
    old, manifest = draft.home.install, source.release.manifest
    leftovers = old.leftovers if old else {}
    secrets = {key: answers.current[key] for key in manifest.secrets}
    return Install(
        name=_name(draft, manifest),
        version=source.release.version,
        source=source.portable,
        manifest=manifest.data,
        answers=answers.values,
        pinned=answers.pinned(manifest),
        former_secrets=old.secrets_besides(secrets) if old else {},
        doubted=answers.doubted,
        moved={},
        leftovers={p: to for p, to in leftovers.items() if p not in shipped and draft.read(p)},
        retired={},
        files={path: entry for path, entry in standing.files.items() if path in shipped},
        parts=source.parts,
        former_paths=standing.former_paths,
    )


def _name(draft: Draft, manifest: Manifest) -> str | None:
    """A home's only framework goes by its manifest's name, unless it was added under another."""
    old = draft.home.install
    follows_manifest = len(draft.record.installs) == 1 and old and old.name == old.own_name
    return manifest.name if follows_manifest or not draft.focus else draft.focus


def _add_preview(
    draft: Draft, source: Source, standing: Standing, all_routes: Sequence[Route], answers: Answers
) -> None:
    news = [route for route in all_routes if route.has_news]
    if news or source.release.version != standing.version:
        from mosaic_install.plan.preview.preview import preview

        draft.preview = preview(draft, source, standing, news, answers.current)
        old = draft.home.install
        draft.unrecorded |= standing.places - (old.paths if old else set())
