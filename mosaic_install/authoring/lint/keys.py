"""`move-key` and `remove-key` steps that do not fit the files that they are for."""

from collections.abc import Iterator, Sequence

from mosaic_install.authoring.lint.subject import Flaw, Subject
from mosaic_install.merge.rekeying.finding import find, in_force
from mosaic_install.merge.rekeying.outline import Outline
from mosaic_install.merge.rekeying.steps import keyed_part
from mosaic_install.release.migrations import Step, migrations
from mosaic_install.release.release import Release
from mosaic_install.release.templates import PLACEHOLDER
from mosaic_install.text.encoding import decode, encode
from mosaic_install.text.keys import KeyStep, after_steps, key_parts


def misfitting_steps(subject: Subject) -> Iterator[Flaw]:
    folder = (subject.release.manifest.migrations or "").rstrip("/")
    listed = [(each, step) for each in migrations(subject.release) for step in each.steps]
    steps = [step for _, step in listed]
    for index, (migration, step) in enumerate(listed):
        if step.keys and (fault := _fault(subject, step, steps[:index], steps[index + 1 :])):
            verb = f"moves {step.keys.old} to {step.keys.new}"
            verb = verb if step.keys.new else f"removes {step.keys.old}"
            place = f"{folder}/{migration.layer}/{migration.version}.toml"
            yield Flaw(place, None, f"A step {verb} in {step.old}, but {fault}.")


def _fault(
    subject: Subject, step: Step, earlier: Sequence[Step], later: Sequence[Step]
) -> str | None:
    """Why a step does not fit the releases, as the end of a sentence. None if it does."""
    assert step.keys
    path, paths, following = step.old, {step.old}, list[KeyStep]()
    for other in later:
        if other.keys and other.old == path:
            following.append(other.keys)
        elif other.do == "move":
            path = other.follow(path) or path
    paths |= {path, *(other.old for other in earlier if other.do == "move" and other.new in paths)}
    pasts = [_outline(past, each) for past in subject.past for each in paths & past.files.keys()]
    if path not in subject.release.files:
        return None if pasts else "no release ships that file"
    now = _outline(subject.release, path)
    if now is None:
        return "that file cannot be read by key. Give it a `format`, or mend it"
    old, new = key_parts(step.keys.old), key_parts(step.keys.new)
    end = after_steps(new, following) if new else None
    arrivals = [key_parts(other.keys.new) for other in earlier if other.keys and other.keys.new]
    was_shipped = any(past and find(past, old) for past in pasts)
    is_known = was_shipped or not pasts or any(old[: len(key)] == key for key in arrivals)
    if not new:
        if find(now, old) and not any(key_parts(other.new) == old for other in following):
            return "the release still has that key"
    elif end and not find(now, end):
        # A key that no release sets may move too, and then the file need not show it.
        was_set = any(past and in_force(past, old) for past in pasts)
        return f"the release has no {'.'.join(end)}" if was_set or find(now, old) else None
    return None if is_known else f"no past release has {step.keys.old}"


def _outline(release: Release, path: str) -> Outline | None:
    shipped = release.files[path]
    data = shipped.blob.read()
    if shipped.rule.template:  # a number is a value in every format, quoted or not
        data = encode(PLACEHOLDER.sub("0", decode(data) or ""))
    return keyed_part(data, release.manifest.format_of(path)).outline
