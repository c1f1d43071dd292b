"""Running a migration's steps: some before the files are compared, and the rest after."""

import re
import textwrap
from collections.abc import Mapping, Sequence

from mosaic_install.home.files import Blob, File
from mosaic_install.plan.adoption.adopt import adopt_strays
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.letter_case import near_misses
from mosaic_install.plan.lifting.overrides import append
from mosaic_install.plan.migration.mentions import update_mentions, users_files
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.privacy import confine
from mosaic_install.plan.standing import Standing
from mosaic_install.release.migrations import Step
from mosaic_install.release.release import Release, Shipped
from mosaic_install.sources.source import Source
from mosaic_install.text.encoding import decode, encode, foreign_line
from mosaic_install.text.markdown import MARKER, split

_LISTED = 50


def rearrange(draft: Draft, standing: Standing, steps: Sequence[Step], source: Source) -> None:
    """Run the steps that say where files go. They change `standing` and the draft."""
    shipped = source.release.files
    if draft.home.install:
        adopt_strays(draft, standing, source, lambda path: _is_moving(path, steps))
    for step in steps:
        match step.do:
            case "move":
                _move(draft, standing, step, shipped)
            case "remove":
                # With no successor, it is retired and never taken for a rename.
                for path in [
                    p for p in standing.files if step.follow(p) is not None and p not in shipped
                ]:
                    standing.superseded[path] = ""
            case "move-section":
                _move_section(draft, standing, step)
            case "rename-answer" if step.old in standing.answers:
                standing.answers[step.new] = standing.answers.pop(step.old)


def conclude(draft: Draft, steps: Sequence[Step], release: Release) -> set[str]:
    """Run the steps that need the final layout. Returns what the snapshot is to hold as well."""
    install, manifest = draft.installed(), release.manifest
    update_mentions(draft, install, manifest, steps)
    _report_bystanders(draft, steps, release.files)
    _report_other_case(draft, steps, release.files)
    stamps = (layer.stamp for layer in manifest.layers)
    retired = (path for path, report in draft.reports.items() if report.owner != "user")
    managed = {*install.files, *retired, *stamps, *users_files(draft, install, manifest)}
    return set(filter(draft.home.has, managed))


def _is_moving(path: str, steps: Sequence[Step]) -> bool:
    return any(step.do in ("move", "remove") and step.follow(path) is not None for step in steps)


def _report_bystanders(draft: Draft, steps: Sequence[Step], shipped: Mapping[str, Shipped]) -> None:
    """Name the user's own files in the folders that the framework has left."""
    for step in steps:
        if step.do not in ("move", "remove") or not step.old.endswith("/"):
            continue
        paths = [
            path
            for path in draft.walk(step.old[:-1])
            if path not in shipped
            and path not in draft.reports
            and not (step.new and draft.same_place(path, step.follow(path) or ""))
        ]
        change = f"moved to {step.new}" if step.new else "are retired"
        if len(paths) > _LISTED:
            draft.notes.append(
                f"Your {len(paths)} files in {step.old} stay. The shipped ones {change}."
            )
        for path in paths if len(paths) <= _LISTED else ():
            reason = f"Your own file, so it stays. The shipped files beside it {change}."
            draft.report(FileReport(path, "user", "keep", reason, yours=True))


def _report_other_case(draft: Draft, steps: Sequence[Step], shipped: Mapping[str, Shipped]) -> None:
    for path, twin in near_misses(draft, {*shipped, *(step.old for step in steps)}):
        reason = f"It is not read, since its name is not {twin}. Move your text out of it."
        draft.report(FileReport(path, "user", "keep", reason, yours=True))


def _move(draft: Draft, standing: Standing, step: Step, shipped: Mapping[str, Shipped]) -> None:
    moves = {old: new for old in standing.files if (new := step.follow(old))}
    for old, new in moves.items():
        successor = standing.files.get(new)
        if not (successor and successor.base and draft.has(successor.at or new)):
            if not successor or not successor.base or old not in shipped:
                standing.rename(old, new)
        elif old not in shipped:
            standing.superseded[old] = new


def _move_section(draft: Draft, standing: Standing, step: Step) -> None:
    entry = standing.files.get(step.old)
    origin = (entry and entry.at) or step.old
    live = draft.read(origin)
    if not isinstance(live, File):
        return
    rest, passages = _cut(live.data, step.starts)
    if not passages:
        return
    target = draft.data(step.new) or b""
    base, shipped = _cut(entry.base.read(), step.starts) if entry and entry.base else (None, [])
    # Where the user has written on the matter themselves, the shipped default is not added.
    there = [decode(target) or "", *(shipped if _is_on_the_matter(target, step) else ())]
    known = " ".join(" ".join(there).split())
    if fresh := [text for text in passages if " ".join(text.split()) not in known]:
        append(draft, step.new, step.title, "\n\n".join(fresh), step.say)
        confine(draft, origin, step.new)
    draft.write(origin, rest)
    if entry and base is not None:
        standing.files[step.old] = entry._replace(base=Blob.of(base))
    if not entry or entry.owner == "user":
        draft.report(FileReport(origin, "user", "update", step.say, yours=True))


def _is_on_the_matter(target: bytes, step: Step) -> bool:
    """Whether a section's destination has such a passage already, or text and a name to match."""
    is_named_for_it = _opens_with(step.new.rpartition("/")[2], step.starts)
    return bool(_cut(target, step.starts)[1] or (is_named_for_it and target.strip()))


def _cut(data: bytes, starts: str) -> tuple[bytes, list[str]]:
    """A file without the passages that open with some words, and those passages."""
    text = decode(data)
    if text is None or foreign_line(text):
        return data, []
    lines, blocks = text.split("\n"), split(text)
    kept: list[str] = []
    passages = []
    position = 0
    for index, block in enumerate(blocks):
        is_prose = block.kind in ("heading", "item", "paragraph")
        if block.start < position or not (is_prose and _opens_with(block.text, starts)):
            continue
        end = block.end
        if block.level:
            end = next(
                (b.start for b in blocks[index + 1 :] if 0 < b.level <= block.level), len(lines)
            )
        passage = "\n".join(lines[block.start : end]).rstrip()
        if marker := block.kind == "item" and re.match(MARKER, passage):
            passage = textwrap.dedent(" " * len(marker[0]) + passage[marker.end() :]).lstrip()
        passages.append(passage)
        kept += lines[position : block.start]
        spaced = (
            bool(kept) and not kept[-1].strip() and end < len(lines) - 1 and not lines[end].strip()
        )
        position = end + spaced
    return (encode("\n".join(kept + lines[position:]), data) if passages else data), passages


def _opens_with(text: str, starts: str) -> bool:
    wanted = re.findall(r"[^\W\d_]+", starts.lower())
    opening = re.findall(r"[^\W\d_]+", text[:500].lower())[: len(wanted)]
    return bool(wanted) and opening == wanted
