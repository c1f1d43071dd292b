"""Comparing what a release ships with what it replaces, for the report.

Only shipped texts are quoted, and never the user's, whose settings may hold secrets.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mosaic_install.home.files import File
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.per_file.route import Route
from mosaic_install.plan.preview.changelog import find_changelog, read_entries
from mosaic_install.plan.preview.runnable import OFF, is_script, is_whole_list, powers, settings_in
from mosaic_install.plan.standing import Standing
from mosaic_install.release.templates import templates
from mosaic_install.release.versions import parse_version
from mosaic_install.results.preview import ChangelogEntry, HiddenText, Preview, Runnable
from mosaic_install.sources.source import Source
from mosaic_install.text.encoding import decode


class _Arrival(NamedTuple):
    route: Route
    new: bytes
    """Empty for a file that goes."""

    @property
    def old(self) -> bytes:
        """The shipped text that the home's file comes from. It is read only when it matters."""
        old = self.route.old
        return old.base.read() if old and old.base else b""


def preview(
    draft: Draft,
    source: Source,
    standing: Standing,
    routes: Sequence[Route],
    answers: Mapping[str, str],
) -> Preview:
    """The draft's preview so far, with that of the framework in focus. Its summary comes later."""
    so_far = draft.preview or Preview()
    filled = set(templates(source.release)) if answers else set()
    can_run: list[Runnable] = []
    hidden: list[HiddenText] = []
    for arrival in _arrivals(draft, routes):
        path = arrival.route.path
        for each in (*_script(arrival), *_settings(draft, arrival)):
            can_run.append(_safe_to_show(each, answers if path in filled else {}))
        if not arrival.new.isascii():
            hidden += _hidden(arrival)
    return Preview(
        changelog=(*so_far.changelog, *_changelog(draft, source, standing)),
        can_run=(*so_far.can_run, *sorted(can_run, key=lambda each: each.path)),
        hidden_unicode=(*so_far.hidden_unicode, *sorted(hidden)),
    )


def _arrivals(draft: Draft, routes: Sequence[Route]) -> Iterator[_Arrival]:
    """A text that waits as a conflict counts, since one answer makes it live."""
    entries = draft.installed().files
    for route in routes:
        report, entry = draft.reports.get(route.path), entries.get(route.path)
        if route.fate != "shipped":
            if report and report.action == "remove":
                yield _Arrival(route, b"")
        elif (report and report.action != "keep") or (entry and entry.waiting):
            yield _Arrival(route, route.entry.shipped.read())


def _script(arrival: _Arrival) -> Iterator[Runnable]:
    route = arrival.route
    entry, old = route.entry, route.old
    if not (arrival.new and is_script(route.path, arrival.new, entry.executable)):
        return
    if not old:
        detail = "new"
    elif entry.executable and not old.executable:
        detail = "now executable"
    else:
        was_script = is_script(route.origin, arrival.old, old.executable)
        detail = "changed" if was_script else "now a script"
    yield Runnable("script", route.path, None, detail)


def _settings(draft: Draft, arrival: _Arrival) -> Iterator[Runnable]:
    path = arrival.route.path
    form = draft.format_of(path)
    if form.kind != "markdown" and not form.is_keyed:
        return
    live = draft.home.read(arrival.route.origin)
    new = settings_in(arrival.new, form)
    now = settings_in(live.data, form) if isinstance(live, File) else ""
    if new == now:  # most files stop here, with nothing parsed and no old text read
        return
    after, in_force = dict.fromkeys(powers(new, form)), set(powers(now, form))
    if after.keys() == in_force:
        return
    before = dict.fromkeys(powers(settings_in(arrival.old, form), form))
    gained = [p for p in after if p.kind != "limit" and p not in before and p not in in_force]
    yield from (Runnable(power.kind, path, power.key, power.value) for power in gained)
    named = {power.key for power in gained}
    for power in before:
        is_turned_on = power.value.lower() in OFF and power.key in named
        if power.kind == "limit" and power not in after and power in in_force and not is_turned_on:
            yield Runnable("permission", path, power.key, f"no longer has {power.value}")
    if arrival.new:
        lists = dict.fromkeys(p.key for p in before if p in in_force and is_whole_list(p))
        still_listed = {power.key for power in after if power.kind == "permission"}
        for key in lists:
            if key not in still_listed and _lifts_limit(new, key):
                yield Runnable("permission", path, key, "no longer limited to a list")


def _lifts_limit(settings: str, key: str) -> bool:
    """Whether a list that lost its items is gone, while the agent or server that had it stays."""
    *holders, name = key.split(".")
    if holders:
        return all(holder in settings for holder in holders)
    is_left_empty = re.search(rf"(?m)^\W*{re.escape(name)}\W*\[\s*\]", settings)
    return not is_left_empty


def _safe_to_show(runnable: Runnable, answers: Mapping[str, str]) -> Runnable:
    from mosaic_install.text.hidden import revealed

    if runnable.key is None:
        return runnable
    detail = _with_placeholders(runnable.detail, answers)
    return runnable._replace(key=revealed(runnable.key), detail=revealed(detail))


def _with_placeholders(text: str, answers: Mapping[str, str]) -> str:
    """An answer may be a secret. A short one is taken out only where it is a word of its own."""
    keys = {answer: key for key, answer in answers.items() if answer}
    if not keys:
        return text
    patterns = (
        re.escape(answer) if len(answer) > 3 else rf"(?<![\w-]){re.escape(answer)}(?!\w)"
        for answer in sorted(keys, key=len, reverse=True)
    )
    return re.sub("|".join(patterns), lambda found: f"{{{{ {keys[found[0]]} }}}}", text)


def _hidden(arrival: _Arrival) -> Iterator[HiddenText]:
    from mosaic_install.text.hidden import hidden_runs, may_hide

    text = decode(arrival.new) if may_hide(arrival.new) else None
    if not (text and any(hidden_runs(text))):
        return
    known = set((decode(arrival.old) or "").split("\n"))
    lines = enumerate(text.split("\n"), 1)
    found = [(n, run[0]) for n, line in lines if line not in known for run in hidden_runs(line)]
    if found:
        characters = sorted({character for _, run in found for character in run})
        numbers = tuple(dict.fromkeys(number for number, _ in found))
        yield HiddenText(arrival.route.path, numbers, tuple(f"U+{ord(c):04X}" for c in characters))


def _changelog(draft: Draft, source: Source, standing: Standing) -> Iterator[ChangelogEntry]:
    release = source.release
    if not standing.files or (standing.version and standing.version == release.version):
        return
    own = find_changelog(release.tree)
    found = own or (source.around and find_changelog(source.around))
    if not found:
        return
    from mosaic_install.text.hidden import revealed

    name, entries = found[0], list(read_entries(found[1]))
    low, high = parse_version(standing.version or ""), parse_version(release.version or "")
    if not own and all(entry.number != high for entry in entries):
        return  # it may be about another package in the same repository
    if low:
        entries = [e for e in entries if low < e.number and (not high or e.number <= high)]
    elif own and (former := _former_changelog(draft, source, standing, name)) is not None:
        known = {entry.number for entry in read_entries(former)}
        entries = [entry for entry in entries if entry.number not in known]
    else:
        return
    for version, _, title, text in entries:
        yield ChangelogEntry(draft.installed().name, name, version, revealed(title), revealed(text))


def _former_changelog(draft: Draft, source: Source, standing: Standing, name: str) -> str | None:
    """Without a version to go by, the new entries are those that this text lacks."""
    if installed := standing.files.get(source.parts.into + name):
        return decode(installed.shipped.read())
    install, adopted = draft.home.install, draft.adopted or {}
    commit = install.source.get("commit") if install else adopted.get("release")
    former = source.commits.release(commit) if commit and source.commits else None
    found = find_changelog(former.tree) if former else None
    return found[1] if found else None
