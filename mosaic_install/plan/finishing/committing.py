"""Readying a Draft's record for git, which gets no answer and no text that it ignores."""

from collections.abc import Mapping

from mosaic_install.home.codec.shared import answered, dump_shared, install_path
from mosaic_install.home.files import Blob, LocalText
from mosaic_install.home.ignored import ignored_among
from mosaic_install.home.paths import OWN_FOLDER, RECORD
from mosaic_install.home.record import Entry, Install, Record
from mosaic_install.home.unknown import is_unknown
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.earlier import Earlier
from mosaic_install.release.release import Shipped

_CLEANED = (
    f"Your answers, and the texts of filled-in and ignored files, are no longer in {RECORD} and "
    f"{OWN_FOLDER}/bases, but in {OWN_FOLDER}/local/, which git ignores. If this home was ever "
    "committed, git's history still has them: replace any secret among them."
)


def with_templates(install: Install, shipped: Mapping[str, Shipped], earlier: Earlier) -> Install:
    """Give recorded texts the templates that they were filled in from, where those are known."""
    files = dict(install.files)
    for path, entry in files.items():
        new = shipped[path].blob if path in shipped else None
        if type(new) is Blob and type(entry.shipped) is Blob and not entry.waiting:
            continue  # most files
        if new and new == entry.shipped and new.shareable not in (None, entry.shipped.shareable):
            files[path] = entry._replace(shipped=new, base=new if entry.base == new else entry.base)
        if entry.waiting and entry.base and not entry.base.shareable:
            base = next((text for text in earlier(path) if text == entry.base), entry.base)
            files[path] = files[path]._replace(base=base)
    return install._replace(files=files)


def ready_record(draft: Draft) -> bool:
    """Returns whether the record has to be written, even if it says what it said before."""
    before, stored = draft.home.record.installs, draft.home.stored
    installs: dict[str, Install] = {}
    for name, install in draft.record.installs.items():
        old = before.get(name) or (None if installs else before.get(""))
        last = max((each.order for each in installs.values()), default=0)
        install = install._replace(order=install.order or (old.order if old else last + 1))
        if install is not old and draft.undoes is None:
            install = _with_revisions(draft, install.following(old) if old else install, old)
        installs[name] = install
    differing = {name for name in installs if _differs(draft, name, installs[name])}
    is_recheck = draft.intent.repairs and not stored.is_format_1
    for name in installs if is_recheck else differing:
        installs[name] = _with_ignored(draft, installs[name])
    draft.record = Record(installs)

    if not stored.is_format_1:
        return stored.is_repaired or bool(differing)
    # A format 1 record is rewritten with any change. If it leaks, an upgrade needs no other reason.
    leaks = any(
        each.answers or any(entry.has_local_text for entry in each.entries())
        for each in (*before.values(), *installs.values())
    )
    is_cleaning = leaks and bool(draft.leaving or draft.intent.repairs)
    if is_cleaning or (leaks and (installs != before or any(draft.changes()))):
        draft.notes.append(_CLEANED)
    return is_cleaning


def _differs(draft: Draft, name: str, install: Install) -> bool:
    """Whether its committed file will change."""
    old = draft.home.record.installs.get(name)
    if old is None or draft.home.stored.is_format_1 or draft.home.stored.is_repaired:
        return True
    # A clone finds out for itself that git ignores a file, which the commit may not say yet.
    may_know_more = draft.intent.repairs and any(each.is_awaited for each in old.files.values())
    if install == old and _templates(install) == _templates(old) and not may_know_more:
        return False
    if install.version != old.version or _has_new_text(install, old):
        return True  # which spares writing it out twice
    return dump_shared(install) != draft.data(install_path(name))


def _has_new_text(install: Install, old: Install) -> bool:
    """Whether it is plain at a glance that a committed row comes, goes or names another text."""
    return install.files.keys() != old.files.keys() or any(
        new.shipped != (was := old.files[path]).shipped
        and not (new.has_local_text or was.has_local_text)
        for path, new in install.files.items()
    )


def _templates(install: Install) -> dict[str, object]:
    files = install.files.items()
    return {path: e.shipped.shareable for path, e in files if isinstance(e.shipped, LocalText)}


def _with_revisions(draft: Draft, install: Install, old: Install | None) -> Install:
    """Count a change of answer that will reach other clones, so that they read it anew."""
    if old is None:
        return install
    revisions = dict(old.revisions)
    refilled = {
        path: entry.shipped.shareable == was.shipped.shareable
        for path, entry in install.files.items()
        if isinstance(entry.shipped, LocalText) and (was := old.files.get(path))
        if entry.shipped != was.shipped and draft.read(path) != draft.home.read(path)
    }
    changed = {
        key
        for key, answer in old.answers.items()
        if install.answers.get(key, answer) != answer and not is_unknown(answer)
    }
    if not changed and any(refilled.values()):
        changed = {"home"}
    questions = install.manifest.get("questions", ())
    defaults = {each["key"] for each in questions if "detect" not in each}
    changed -= defaults - answered(install).keys()  # which the manifest tells every clone
    if changed and refilled and refilled.keys() - (ignored_among(draft, [*refilled]) or set()):
        revisions |= {key: revisions.get(key, 0) + 1 for key in changed}
    return install._replace(revisions=revisions)


def _with_ignored(draft: Draft, install: Install) -> Install:
    """Where git can say already that it ignores a file, not even the shipped text is committed."""
    ignored = ignored_among(draft, [*install.files, *install.retired, *install.withheld])
    if ignored is None:
        return install
    ignored |= draft.excluded

    def marked(entries: Mapping[str, Entry]) -> dict[str, Entry]:
        changed = (path for path, entry in entries.items() if entry.ignored != (path in ignored))
        return {**entries, **{p: entries[p]._replace(ignored=p in ignored) for p in changed}}

    files, retired, withheld = map(marked, (install.files, install.retired, install.withheld))
    return install._replace(files=files, retired=retired, withheld=withheld)
