"""Whether a file, once its keys have moved, still says all that the user had it say."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mosaic_install.home.files import Blob
from mosaic_install.plan.check.reading import Reader, Said, containers, words
from mosaic_install.plan.model import KeysMoved
from mosaic_install.text.data.identity import NAMELESS
from mosaic_install.text.formats import Format
from mosaic_install.text.keys import DISUSED, key_parts
from mosaic_install.text.statements.statement import IN_FRONT_MATTER

_WITH_BLOCKS = ("nginx", "conf", "ssh")


def is_faithful(data: bytes, shipped: Sequence[Blob], moved: KeysMoved) -> bool:
    """Each statement is where the steps send it or, if they remove it, in a comment."""
    reader, form = Reader(()), moved.form
    before, after = reader.said(data, form), reader.said(moved.mine, form)
    theirs = {said for text in shipped for said in reader.said(text.read(), form)}
    forward = (step for step in moved.steps if not step.back)
    steps = [[_dotted(key_parts(key), form) for key in (step.old, step.new)] for step in forward]
    was, now = _spelled(before, form), set(_spelled(after, form).values())
    comments = re.findall(r"(?m)^[ \t]*(?:#|//).*", reader.text(moved.mine) or "")
    commented = _folded("".join(comments)).replace(" ", "")
    is_removing = any(not new for _, new in steps)
    is_restoring = any(step.back == "restore" for step in moved.steps)
    renamed = {word for step in moved.steps if step.new for word in words(_folded(step.old))}
    live = set(words(_folded(f"{reader.text(moved.mine)} {DISUSED}"))) if is_restoring else set()
    for said in was.keys() - {*after, *theirs}:
        own = set(words(_folded(said[1]))) - renamed
        if is_restoring and said[1].startswith("#") and own <= live:
            continue  # a comment that is a setting again
        places = list(_places(was[said], steps))
        may_be_comment = None in places or (is_removing and said[1].startswith("#"))
        is_removed = may_be_comment and all(word in commented for word in own)
        if now.isdisjoint(places) and not is_removed:
            return False
    return reader.parses(moved.mine, form)


def _spelled(all_said: list[Said], form: Format) -> dict[Said, str]:
    """Each statement as one dotted text, in which a list's items have no name.

    One that only opens a container is left out: what it holds is looked for.
    """
    frames = containers(all_said)
    items = {(*address, text[2:]) for address, text in all_said if text.startswith("- ")}
    spelled = {}
    for address, text in all_said:
        if frames.isdisjoint((*address, name) for name in (text, text[:-1], text[2:])):
            keys = (key for n, key in enumerate(address, 1) if address[:n] not in items)
            place = _dotted((key for key in keys if key not in (NAMELESS, IN_FRONT_MATTER)), form)
            is_off = text.startswith("#") and not text.startswith("#:")
            own = f"{text[1:]}#" if is_off else text
            own = _dotted([own], form) if re.fullmatch(r"\[.*\]", own) else _folded(own)
            spelled[address, text] = (f"{place}.{own}" if place else own).replace(" ", "")
    return spelled


def _dotted(keys: Iterable[str], form: Format) -> str:
    """A block goes by its first word."""
    names = (re.sub(r' "(.*)"', r".\1", key.strip("[]<>:")) for key in keys)
    if form.name in _WITH_BLOCKS:
        names = (name.partition(" ")[0] for name in names)
    return _folded(".".join(names)).replace(" ", "")


def _places(spelling: str, steps: Iterable[list[str]]) -> Iterator[str | None]:
    """Where a statement is after each step, since a later one may be held up. None is nowhere."""
    yield spelling
    for old, new in steps:
        if re.match(rf"{re.escape(old)}(?![^.:=#])", spelling):
            spelling = new + spelling[len(old) :] if new else spelling
            yield spelling if new else None


def _folded(text: str) -> str:
    return re.sub(r"[_-]", "", text.lower())
