"""An upgrade, from top to bottom. A first install and an adoption are upgrades too."""

from collections.abc import Sequence
from typing import NamedTuple

from mosaic_install.home.record import Install
from mosaic_install.home.view import Home
from mosaic_install.plan import guards
from mosaic_install.plan.answers import Answering, answer, new_defaults
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finishing.committing import with_templates
from mosaic_install.plan.frameworks.ownership import withheld, without_clashes
from mosaic_install.plan.frameworks.roster import settle_roster
from mosaic_install.plan.items import settled_by_hand
from mosaic_install.plan.lineage.past_texts import past_texts
from mosaic_install.plan.lineage.renames import follow_renames
from mosaic_install.plan.merging.sharing import co_holders
from mosaic_install.plan.migration import layers
from mosaic_install.plan.model import Intent
from mosaic_install.plan.per_file.access import follow_access
from mosaic_install.plan.per_file.deleted_folders import spare_deleted_folders
from mosaic_install.plan.per_file.joining import with_shared_files
from mosaic_install.plan.per_file.overrides_moves import follow_overrides
from mosaic_install.plan.per_file.perform import follow_routes
from mosaic_install.plan.per_file.route import Route, routes
from mosaic_install.plan.standing import Standing
from mosaic_install.release.manifest import Manifest, installed_manifest
from mosaic_install.release.migrations import Step, key_steps, migrations, moved_paths
from mosaic_install.release.templates import render
from mosaic_install.sources.source import Source


class Request(NamedTuple):
    intent: Intent = Intent("upgrade")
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
    # What is on offer? A path that another framework owns is set aside.
    home = draft.home
    guard = guards.Guard(home, source, request.force, request.named)
    guard.check_source()
    draft.manifests[draft.focus] = source.release.manifest  # for the files' formats
    source, clashing = without_clashes(draft, source)
    release, manifest = source.release, source.release.manifest
    home.keep_out(manifest.private)
    draft.keep_out(manifest.private)
    draft.manifests[draft.focus] = manifest

    # 1. Where does the home stand? Each file gets its base, and each layer its stamp.
    found = _standing(draft, source, request)
    if found is None:
        guard.check_empty_handed(request.intent)
    standing = found or Standing()
    stamps = layers.read_stamps(draft, manifest, standing)
    if not request.may_go_back:
        guard.check_direction(standing, stamps)

    # 2. Where does each file go? Migrations say, and other renames are found from the text.
    all_migrations = migrations(release)
    due = layers.pending(all_migrations, stamps, standing.version) if found else []
    steps = [step for migration in due for step in migration.steps]
    steps = [step for step in steps if not _cuts_anothers_file(draft, step)]
    if steps:
        from mosaic_install.plan.migration.steps import rearrange

        standing = rearrange(draft, standing, steps, source)
    answered = answer(manifest, standing, request.answering, fresh=not found)
    answers = {question.key: answered.values[question.key] for question in manifest.questions}
    shipped = render(release, answers | {"home": home.root})
    standing = follow_renames(draft, standing, shipped, source.past)
    guard.check_related(standing, shipped, request.intent)
    if (due or not home.install or _any_waits(standing)) and key_steps(all_migrations):
        from mosaic_install.plan.migration.keys import with_key_steps

        standing = with_key_steps(draft, standing, shipped, all_migrations, due)
    if any(standing.possible_bases.values()):
        from mosaic_install.plan.adoption.doubts import without_harmless_doubts

        standing = without_harmless_doubts(draft, standing, shipped)
    shared_routes = with_shared_files(draft, routes(draft, standing, shipped))
    all_routes = spare_deleted_folders(draft, standing, shared_routes)

    # 3. What becomes of each file? Its facts give one decision, and that gives its outcome.
    moved = moved_paths(all_migrations)
    old_leftovers = home.install.leftovers if home.install else {}
    secrets = {key: answers[key] for key in manifest.secrets}
    install = Install(
        name=_name(draft, manifest),
        version=release.version,
        source=source.portable,
        manifest=manifest.data,
        answers=answered.values,
        pinned=answered.pinned(manifest),
        former_secrets=home.install.secrets_besides(secrets) if home.install else {},
        moved=moved,
        leftovers={p: to for p, to in old_leftovers.items() if p not in shipped and draft.read(p)},
        retired={},
        files={path: entry for path, entry in standing.files.items() if path in shipped},
        withheld=withheld(render(clashing, answers | {"home": home.root})),
        parts=source.parts,
    )
    follow_overrides(draft, all_routes, shipped)
    earlier = past_texts(home, source, all_routes, moved, answered.chosen)
    draft.install = with_templates(
        follow_routes(draft, install, all_routes, earlier), shipped, earlier
    )

    # 4. The steps and stamps that need the final layout.
    draft.notes += new_defaults(draft, manifest, standing, answered)
    if home.install and any(standing.answers.get(key, new) != new for key, new in answers.items()):
        _note_unreached(draft, all_routes)
    if key_steps(due):
        from mosaic_install.plan.migration.keys import rekey_users_files

        rekey_users_files(draft, due)
    if steps:
        from mosaic_install.plan.migration.aftermath import complete

        complete(draft, steps, all_routes)
    follow_access(draft)
    layers.write_stamps(draft, manifest, stamps, due)
    news = [route for route in all_routes if route.has_news]
    if news or release.version != standing.version:
        from mosaic_install.plan.preview.preview import preview

        draft.preview = preview(draft, source, standing, news, answers)
    draft.memories[draft.focus] = source.local
    draft.notes += dict.fromkeys(source.notes)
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
    )


def _name(draft: Draft, manifest: Manifest) -> str | None:
    """A home's only framework goes by its manifest's name, unless it was added under another."""
    old = draft.home.install
    follows_manifest = len(draft.record.installs) == 1 and old and old.name == old.own_name
    return manifest.name if follows_manifest or not draft.focus else draft.focus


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


def _any_waits(standing: Standing) -> bool:
    return any(entry.waiting for entry in standing.files.values())


def _cuts_anothers_file(draft: Draft, step: Step) -> bool:
    """The other steps move only the framework's own files. These edit whatever is at their path."""
    return step.do == "move-section" and bool(co_holders(draft, step.old))


def _note_unreached(draft: Draft, all_routes: Sequence[Route]) -> None:
    """A user's file is rendered once, so a changed answer does not reach it."""
    for _, path, entry, old, *_ in all_routes:
        if entry.owner == "user" and old and old.shipped != entry.shipped and draft.has(path):
            draft.notes.append(
                f"{path} is yours, so changed answers are not written into it. Edit it, or "
                f"render it again with `{draft.command_on('restore', path)}`."
            )
