"""What follows for the whole home when frameworks come, go or change."""

from mosaic_install.home.record import Record
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.frameworks.inheriting import with_inherited_bases
from mosaic_install.plan.frameworks.ownership import is_taken, owners
from mosaic_install.plan.merging.sharing import co_holders, is_shared
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.per_file.deleted_folders import keep_folders_in_use
from mosaic_install.plan.per_file.outcome import Wait, outcome_of
from mosaic_install.plan.per_file.perform import follow_routes
from mosaic_install.plan.per_file.route import Route, recorded_route
from mosaic_install.sources.memory import memory_for, memory_path
from mosaic_install.sources.naming import location_of, shown_name
from mosaic_install.text.listing import a_few


def settle_roster(draft: Draft) -> Draft:
    """The last step of a planner that installs or removes. No framework may be in focus."""
    if draft.departed:
        from mosaic_install.plan.frameworks.leaving import take_out_departed

        take_out_departed(draft)
    draft.for_each(lambda: take_freed_paths(draft))
    if len(draft.record.installs) > 1:
        draft.for_each(lambda: _forget_taken_paths(draft))
        draft.for_each(lambda: _retry_shared_files(draft))
    draft.for_each(lambda: _offer_skipped_paths(draft))
    keep_folders_in_use(draft)
    home = draft.home
    old_paths = home.for_each(lambda: memory_path(home))
    memories = {name: home.json(path) for name, path in old_paths.items()} | draft.memories
    names = _take_names(draft)
    kept = {memory_for(draft.record, new): memories[old] for old, new in names.items()}
    for path in {*old_paths.values(), *kept}:
        draft.write_json(path, kept.get(path, {}))
    return draft


def take_freed_paths(draft: Draft) -> None:
    """Install the withheld files of the framework in focus whose paths no other owns now."""
    install = draft.installed()
    taken = owners(draft) if install.withheld else {}
    freed = {
        path: entry
        for path, entry in install.withheld.items()
        if not is_taken(draft, taken, path, entry.owner)
    }
    if freed:
        withheld = {path: entry for path, entry in install.withheld.items() if path not in freed}
        routes = (Route(path, path, entry, None) for path, entry in freed.items())
        draft.install = follow_routes(
            draft, install._replace(withheld=withheld), with_inherited_bases(draft, routes)
        )


def _forget_taken_paths(draft: Draft) -> None:
    """A retired file that another framework now ships is that one's concern, unless shared."""
    install = draft.installed()
    taken = {
        path
        for path, entry in install.retired.items()
        if co_holders(draft, path) and not is_shared(draft, path, entry)
    }
    if taken:
        retired = {path: entry for path, entry in install.retired.items() if path not in taken}
        draft.install = install._replace(retired=retired)


def _retry_shared_files(draft: Draft) -> None:
    """A key that another framework held up may be free now, if that one has changed it too."""
    for path, entry in draft.installed().files.items():
        others = co_holders(draft, path) if entry.waiting else ()
        if not others or draft.read(path) == draft.home.read(path):
            continue
        route = recorded_route(draft, path)
        if not isinstance(outcome_of(draft, route), Wait):
            draft.install = follow_routes(draft, draft.installed(), [route])
            if not any(other.waiting for other in others):
                reason = "It has the entries of each framework, beside the rest."
                draft.reports[path] = FileReport(path, entry.owner, "merge", reason, yours=True)


def _offer_skipped_paths(draft: Draft) -> None:
    """One that lost a clash skips the path, and would lack the file unnoticed once it is free."""
    home, parts = draft.home, draft.installed().parts
    if not parts.skip or draft.focus not in home.record.installs:
        return
    with home.focused(draft.focus):
        given_up = owners(home).keys() - owners(draft).keys()
        location, name = location_of(home), shown_name(home)
    if freed := [path for path in parts.skip if (parts.into + path).lower() in given_up]:
        source = () if location == "bundled" else (location or "SOURCE",)
        again = home.command("add", *source, "--name", name, *(f"--only={p}" for p in freed))
        draft.notes.append(
            f"{name} skips {a_few(freed)}, which no other framework has any more. "
            f"To install its own, run `{again}`."
        )


def _take_names(draft: Draft) -> dict[str, str]:
    """File each framework under the name that it has now. Returns the new names by the old."""
    installs = dict(draft.record.installs)
    if len(installs) > 1 and "" in installs:
        with draft.focused(""):
            installs[""] = installs[""]._replace(name=shown_name(draft.home))
    names = {old: install.name or "" for old, install in installs.items()}
    draft.record = Record({names[old]: install for old, install in installs.items()})
    draft.leaving = {names[old]: version for old, version in draft.leaving.items()}
    draft.manifests = {names.get(old, old): each for old, each in draft.manifests.items()}
    if any(old != new for old, new in names.items()):
        for path, report in draft.reports.items():
            if report.framework in names:
                draft.reports[path] = report._replace(framework=names[report.framework])
    return names
