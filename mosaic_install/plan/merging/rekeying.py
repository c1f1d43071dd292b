"""A file's key steps, taken just before its merge, so that a file which waits stays as it is."""

from collections.abc import Sequence
from typing import NamedTuple

from mosaic_install.home.files import Blob
from mosaic_install.home.record import Entry
from mosaic_install.merge.rekeying.steps import Effect, Rekeyed, has_key, rekeyed
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.parking import park_copy
from mosaic_install.plan.merging.sharing import co_holders
from mosaic_install.plan.model import KeysMoved
from mosaic_install.results.report import Gist
from mosaic_install.text.formats import Format
from mosaic_install.text.keys import KeyStep

_TOLD = {
    "followed": "Your {old} is now {new}.",
    "commented": "{old} is no longer used, so your setting of it is now a comment.",
    "dropped": "{old} is no longer used, so your setting of it is taken out.",
    "restored": "{old} is used again, so your setting of it is no longer a comment.",
    "stuck": "{old} {cause}.",
}


class Rekeying(NamedTuple):
    """Some steps, the texts that they start from, and their result."""

    steps: tuple[KeyStep, ...]
    base: Blob | None
    live: bytes
    new: bytes
    form: Format
    result: Rekeyed

    @property
    def told(self) -> str:
        """It names keys and no values, since those may be secret."""
        effects = [self.result.stuck] if self.result.stuck else self.result.effects
        return " ".join(_TOLD[e.kind].format(cause=e.cause, **e.step._asdict()) for e in effects)

    @property
    def gist(self) -> Gist | None:
        """Even the shortest report names a setting of the user's that is no longer in force."""
        is_ended = any(effect.kind == "commented" for effect in self.result.effects)
        return Gist(self.told, is_task=True) if is_ended else None

    def entry(self, entry: Entry) -> Entry:
        """The entry with the texts that its merge is to use."""
        base = entry.base and Blob.of(self.result.base)
        return entry._replace(base=base, shipped=Blob.of(self.result.new))


def before_merge(draft: Draft, path: str, entry: Entry, live: bytes) -> Rekeying:
    return rekeying(draft, path, entry.key_steps, entry.base, live, entry.shipped.read())


def rekeying(
    draft: Draft, path: str, steps: Sequence[KeyStep], base: Blob | None, live: bytes, new: bytes
) -> Rekeying:
    form, old = draft.format_of(path), base.read() if base else b""
    others = [entry.shipped.read() for entry in co_holders(draft, path)]
    held = [step for step in steps if any(has_key(text, step.old, form) for text in others)]
    own = [step for step in steps if step not in held]
    result = rekeyed(old, live, new, own, form)
    # A key that another framework ships too stays, so a value of the user's has no one place.
    for effect in rekeyed(old, live, new, held, form).effects if held else ():
        if effect.step.new:
            cause = f"is now {effect.step.new}, but another framework still uses it"
            result = result._replace(effects=(*result.effects, Effect(effect.step, "stuck", cause)))
    return Rekeying(tuple(own), base, live, new, form, result)


def carry_out(draft: Draft, path: str, done: Rekeying) -> None:
    """To call when a text that has had these steps is written to `path`."""
    origin, form = draft.origins.get(path, path), done.form
    original = draft.home.data(origin) or b""
    # The plan check starts from the home's text, which another part of the run may have changed.
    earlier = draft.keys_moved.setdefault(origin, [])
    start, result = earlier[-1].mine if earlier else original, done.result
    if start != done.live:
        result = rekeyed(done.base.read() if done.base else b"", start, done.new, done.steps, form)
    earlier.append(KeysMoved(form, done.steps, result.base, result.mine))
    if dropped := [each.step.old for each in done.result.effects if each.kind == "dropped"]:
        reason = (
            f"The release no longer uses {', '.join(dropped)}, which you had set, and {path} "
            "cannot keep that as a comment. This is the file as you had it: --new discards it."
        )
        park_copy(draft, path, original, reason, done.base, origin)
