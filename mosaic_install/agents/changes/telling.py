"""The report's section "What changes for your agents"."""

import json
from collections.abc import Iterator
from typing import Any

from mosaic_install.agents.changes.in_force import InForce, by_contract, without_record
from mosaic_install.agents.changes.pairing import Difference, difference
from mosaic_install.agents.changes.rules import Rule, rules_of
from mosaic_install.agents.law.layout import LAW, ORGANISATION, has_contract
from mosaic_install.errors import MosaicError
from mosaic_install.plan.check.reading import Reader
from mosaic_install.plan.draft import Draft
from mosaic_install.results.report import Row, Section

_KEY = "agents"
_TITLE = "What changes for your agents"
_FEW = 10
"""If more rules than this arrive, the short report only counts them."""
_NO_DIFFERENCE = Difference([], [], [], [])


def agent_changes(draft: Draft) -> Section | None:
    """None if agents get the same rules and settings as before."""
    sides: list[InForce] = []
    for when, home in (("after", draft), ("before", draft.home)):
        try:
            with home.focused(home.record.main):  # which a run may hand to another framework
                sides.append(by_contract(home) if has_contract(home) else InForce())
        except (MosaicError, OSError) as error:
            cause = f"Not known, since no contract can be composed {when} this run. {error}"
            return Section(_KEY, _TITLE, (cause,), (), _as_json(_NO_DIFFERENCE, {}, cause))
    after, before = sides
    if draft.home.install is None and (draft.leaving or draft.adopted):
        before = _joined(before, without_record(draft.home, draft, after))
    elif draft.install is None and draft.undoes is not None:
        after = _joined(after, without_record(draft, draft.home, before))

    same = set(before.texts).intersection(after.texts)
    respell = Reader(draft.respellings).respelled
    old, new = (
        [rule for text in side.texts if text not in same for rule in rules_of(text, respell)]
        for side in (before, after)
    )
    found = difference(old, new)
    names = {**after.settings, **before.settings}
    settings = {name: (before.settings.get(name), after.settings.get(name)) for name in names}
    if not any(found) and before.settings == after.settings:
        return None
    is_whole = not (before.texts and after.texts)  # an install, or the end of one
    # Only a release could have changed any setting, so only then is "as before" news.
    listed = settings if draft.leaving else _changed(settings)
    rows = tuple(row._replace(notable=row.notable and not is_whole) for row in _rows(found, listed))
    return Section(_KEY, _TITLE, tuple(_summary(found, settings)), rows, _as_json(found, settings))


def _joined(recorded: InForce, legacy: InForce) -> InForce:
    known = {text.document.path for text in recorded.texts}
    others = (text for text in legacy.texts if text.document.path not in known)
    return InForce([*recorded.texts, *others], {**legacy.settings, **recorded.settings})


_Settings = dict[str, tuple[str | None, str | None]]


def _changed(settings: _Settings) -> _Settings:
    return {name: values for name, values in settings.items() if values[0] != values[1]}


def _summary(found: Difference, settings: _Settings) -> Iterator[str]:
    counts = f"{len(found.leave)} leave, {len(found.arrive)} arrive, {len(found.change)} change"
    if found.unreviewed:
        counts += f", {len(found.unreviewed)} stay in force as unreviewed"
    yield f"Rules: {counts}."
    changed = _changed(settings)
    if len(changed) > 1 and all(was is None for was, _ in changed.values()):
        yield f"New settings: {', '.join(f'{name} {now}' for name, (_, now) in changed.items())}."
    elif changed:
        yield f"Settings: {', '.join(_setting(name, *values) for name, values in changed.items())}."


def _setting(name: str, was: str | None, now: str | None) -> str:
    return (
        f"{name} {was}, as before" if was == now else f"{name} {was or 'none'} -> {now or 'none'}"
    )


def _rows(found: Difference, settings: _Settings) -> Iterator[Row]:
    """What is most likely to be missed comes first."""
    for rule in sorted(found.leave, key=_is_the_frameworks):
        yield Row("leaves", rule.text, (_place(rule),))
    for was, now in sorted(found.change, key=lambda pair: _is_the_frameworks(pair[0])):
        label = "changes" if now.force.state == was.force.state else now.force.state
        earlier = (f"was: {was.text}",) if was.key != now.key else ()
        yield Row(label, now.text, (_place(now), *earlier, f"was in {_place(was)}"))
    are_few = len(found.arrive) <= _FEW
    for rule in found.arrive:
        is_void = rule.force.state == "void"
        yield Row("void" if is_void else "arrives", rule.text, (_place(rule),), are_few or is_void)
    yield from (Row("stays", rule.text, (_place(rule),), False) for rule in found.unreviewed)
    yield from (Row("setting", _setting(name, *v), (), False) for name, v in settings.items())


def _is_the_frameworks(rule: Rule) -> bool:
    return rule.force.authority in (*LAW, ORGANISATION, "guide")


def _place(rule: Rule) -> str:
    authority, on_demand, state = rule.force
    traits = [authority]
    if on_demand:
        traits.append("on demand")
    if state != "binds":
        traits.append(state)
    place = f"{rule.path}:{rule.line}" if rule.line else rule.path
    under = f", under {rule.under}" if rule.under else ""
    return f"{place} ({', '.join(traits)}){under}"


def _as_json(found: Difference, settings: _Settings, error: str | None = None) -> str:
    data = {
        "leave": list(map(_rule_data, found.leave)),
        "arrive": list(map(_rule_data, found.arrive)),
        "change": [{"before": _rule_data(a), "after": _rule_data(b)} for a, b in found.change],
        "unreviewed": list(map(_rule_data, found.unreviewed)),
        "settings": [{"name": n, "before": a, "after": b} for n, (a, b) in settings.items()],
        "error": error,
    }
    return json.dumps(data)


def _rule_data(rule: Rule) -> dict[str, Any]:
    return {
        "path": rule.path,
        "line": rule.line,
        "text": rule.text,
        "under": rule.under,
        "authority": rule.force.authority,
        "on_demand": rule.force.on_demand,
        "state": rule.force.state,
    }
