"""A file's key steps in turn. They give the three texts that then merge as any others do."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from mosaic_install.merge.rekeying.finding import find, in_force
from mosaic_install.merge.rekeying.moving import StepContext, moved
from mosaic_install.merge.rekeying.outline import Outline, Stuck
from mosaic_install.merge.rekeying.reconciling import reconciled
from mosaic_install.merge.rekeying.removing import removed
from mosaic_install.merge.rekeying.restoring import restored, without_default
from mosaic_install.merge.three_way import saved_like
from mosaic_install.text.encoding import decode, encode
from mosaic_install.text.formats import FRONT_MATTER, MARKDOWN, Format
from mosaic_install.text.keys import KeyStep, after_steps, key_parts, words_of


class Effect(NamedTuple):
    """What a step did about something that the user wrote."""

    step: KeyStep
    kind: Literal["followed", "commented", "dropped", "restored", "stuck"]
    cause: str = ""


class Rekeyed(NamedTuple):
    base: bytes
    mine: bytes
    new: bytes
    effects: tuple[Effect, ...] = ()

    @property
    def stuck(self) -> Effect | None:
        """The first step that has no right result. No text has had it."""
        return next((effect for effect in self.effects if effect.kind == "stuck"), None)


class KeyedPart(NamedTuple):
    """The part of a file that has keys, with what stands around it."""

    data: bytes
    before: str
    outline: Outline | None
    after: str

    def holding(self, outline: Outline | None) -> bytes:
        """The whole file, with `outline` as its keyed part."""
        if not (outline and self.outline) or outline.text == self.outline.text:
            return self.data
        text = self.before + outline.text + self.after
        if text.count("\n") == 1 and b"\r" in self.data:  # its last line end says how it is saved
            return encode(text, self.data)
        return saved_like(text, self.data)


def rekeyed(
    base: bytes, mine: bytes, new: bytes, steps: Sequence[KeyStep], form: Format
) -> Rekeyed:
    """`new` is empty for a file that takes no text of the release's."""
    files = [keyed_part(data, form) for data in (base, mine, new)]
    old, ours, theirs = (file.outline for file in files)
    if ours is None:
        return Rekeyed(base, mine, new, _unreadable(files[1].before, steps, form))
    effects: list[Effect] = []
    for step in steps:
        if any(each.step.back == "unsure" and each.step.old == step.old for each in effects):
            continue  # the user has yet to say which key it was
        try:
            old, ours, effect = _taken(step, old, ours, theirs)
        except Stuck as stuck:
            effect = Effect(step, "stuck", str(stuck))
        if effect:
            effects.append(effect)
    for n, step in enumerate(steps):
        is_restored = Effect(step, "restored") in effects
        if theirs and is_restored and (key := after_steps(key_parts(step.old), steps[n + 1 :])):
            with suppress(Stuck):  # then the two values conflict
                theirs = without_default(theirs, key)
    for key in (key_parts(step.new) for step in steps if step.new and not step.back):
        if old and theirs:
            with suppress(Stuck):  # then the merge decides, with the texts as they are
                old, ours, theirs = reconciled(key, old, ours, theirs)
    base, mine, new = map(KeyedPart.holding, files, (old, ours, theirs))
    return Rekeyed(base, mine, new, tuple(effects))


def has_key(data: bytes, dotted: str, form: Format) -> bool:
    """Whether a file sets a key, or shows it commented out."""
    outline = keyed_part(data, form).outline
    return bool(outline and find(outline, key_parts(dotted)))


def keyed_part(data: bytes, form: Format) -> KeyedPart:
    text = decode(data) or ""
    text += "\n" if text and not text.endswith("\n") else ""
    before, after = "", ""
    if form == MARKDOWN:
        from mosaic_install.text.markdown import front_end

        lines = text.split("\n")
        if not (end := front_end(lines)):
            return KeyedPart(data, "", None, text)
        before, after = f"{lines[0]}\n", "\n".join(lines[end - 1 :])
        text, form = text[len(before) : -len(after)], FRONT_MATTER
    with suppress(Stuck):
        if text and form.is_keyed:
            return KeyedPart(data, before, Outline(text, form), after)
    return KeyedPart(data, before + text, None, after)


def _unreadable(text: str, steps: Sequence[KeyStep], form: Format) -> tuple[Effect, ...]:
    """A file that cannot be read by key holds up only the steps whose key it may have."""
    cause = f"has to go or move, and the file cannot be read by key as {form.name}"
    named = (s for s in steps if words_of(key_parts(s.old))[-1].lower() in text.lower())
    return tuple(Effect(step, "stuck", cause) for step in named)


def _taken(
    step: KeyStep, base: Outline | None, mine: Outline, release: Outline | None
) -> tuple[Outline | None, Outline, Effect | None]:
    old, new = key_parts(step.old), key_parts(step.new)
    if step.back == "restore":
        ours = restored(mine, old, release)
        return base, ours, None if ours is mine else Effect(step, "restored")
    context = StepContext(base, release)
    is_users = any(
        not context.is_shipped(mine, found, old) for found in context.in_force(mine, old)
    )
    if step.back == "unsure":
        if is_users:
            raise Stuck(f"may have to be {step.new} again, or may have been set under this name")
        return base, mine, None
    if new:
        ours, effect = moved(mine, old, new, context), Effect(step, "followed")
    else:
        ours, has_lost = removed(mine, old, context)
        effect = Effect(step, "dropped" if has_lost else "commented")
    if base:
        # A container in which the user has more stays, so the merge sees the release drop it.
        context = StepContext(base, release, may_empty=lambda key: not in_force(ours, key))
        base = moved(base, old, new, context) if new else removed(base, old, context)[0]
    return base, ours, effect if is_users else None
