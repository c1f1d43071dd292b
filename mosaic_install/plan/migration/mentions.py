"""The migration steps that update what the user's own text points to: paths and clause ids."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from mosaic_install.home.files import File, is_inside
from mosaic_install.home.locate import CUSTOMARY, abbreviate
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lineage import Move, after_moves, stated_moves
from mosaic_install.plan.model import FileReport
from mosaic_install.release.migrations import Step
from mosaic_install.text.encoding import decode, encode_verbatim, split_lines, verbatim

Rewrite = Callable[[str], str]


def users_files(draft: Draft) -> Iterator[str]:
    """The user-layer files: the user's folders, and the overrides files wherever they are."""
    for rule in draft.manifest.rules:
        if rule.owner == "user" and rule.is_folder and rule.path:
            paths = draft.walk(rule.path.removesuffix("/"))
            yield from (p for p in paths if draft.record.holder(p) in (None, draft.focus))
    yield from (entry.overrides for entry in draft.installed().files.values() if entry.overrides)


def update_mentions(draft: Draft, steps: Sequence[Step]) -> None:
    words = [(step.old, step.new) for step in steps if step.do == "rename-clause"]
    moves = [(step.old, step.new) for step in steps if step.do == "rewrite-path"]
    rewrites = [_word_rewrite(old, new) for old, new in words]
    if moves:
        rewrites.append(_path_rewrite(draft, moves))
    if not rewrites:
        return
    draft.respellings += words + moves
    editable = (path for path, entry in draft.installed().files.items() if not entry.replaced)
    for path in sorted({*editable, *users_files(draft)}):
        _rewrite(draft, path, rewrites)


def follow_moves(draft: Draft, path: str) -> None:
    """Update the paths in text that joins a user's file after the migration, from a parked one."""
    install = draft.installed()
    moves = [(old, new) for old, new in stated_moves(install.moved) if old not in install.files]
    if moves:
        draft.respellings += (move for move in moves if move not in draft.respellings)
        _rewrite(draft, path, [_path_rewrite(draft, moves)])


def _rewrite(draft: Draft, path: str, rewrites: Sequence[Rewrite]) -> None:
    live, entry = draft.read(path), draft.installed().files.get(path)
    if not isinstance(live, File) or (entry and entry.replaced):
        return
    # Shipped lines are the release's to change, and must still match their base.
    blobs = (entry.base, entry.shipped) if entry and entry.owner != "user" else ()
    shipped = {line for blob in blobs if blob for line in (decode(blob.read()) or "").split("\n")}
    lines = split_lines(verbatim(live.data) or "")
    changed: list[str] = []
    for index, line in enumerate(lines):
        if line.rstrip("\r\n") not in shipped:
            for rewrite in rewrites:
                lines[index] = rewrite(lines[index])
            changed += (f"line {index + 1}, {change}" for change in _changes(line, lines[index]))
    if changed:
        draft.write(path, encode_verbatim("".join(lines), live.data))
        reason = f"What it points to has moved: {'; '.join(changed)}."
        draft.report(
            FileReport(path, entry.owner if entry else "user", "update", reason, yours=True)
        )


def _changes(old: str, new: str) -> Iterator[str]:
    for before, after in zip(old.split(), new.split(), strict=False):
        if before != after:
            yield " to ".join(word.strip("`'\"()[]<>,.;:") for word in (before, after))


def _word_rewrite(old: str, new: str) -> Rewrite:
    pattern = re.compile(rf"(?<![\w./-]){re.escape(old)}(?![\w/-]|\.\w)", re.IGNORECASE)
    return lambda line: pattern.sub(lambda _: new, line)


def _path_rewrite(draft: Draft, moves: Sequence[Move]) -> Rewrite:
    olds = "|".join(re.escape(old) for old, _ in moves)
    pattern = re.compile(
        rf"(?<![\w./~}}-])(?P<prefix>(?P<home>{_home_pattern(draft.root)})/|\./)?"
        rf"(?P<path>(?:{olds})(?:[\w./-]*[\w/])?)"
    )

    def replacement(found: re.Match[str]) -> str:
        old = found["path"]
        new = after_moves(old, moves)
        if draft.is_gone(old) and not _exists(draft, new):
            note = f"Your text mentions {old}, which the release retires."
            if note not in draft.notes:
                draft.notes.append(note)
            return found[0]
        # A folder that lives on only for the user's own files is still meant as the shipped one.
        stays = _exists(draft, old) and not (old.endswith("/") and _exists(draft, new))
        if stays or not (found["home"] or _leads_somewhere(draft, old, new)):
            return found[0]
        return (found["prefix"] or "") + new

    return lambda line: pattern.sub(replacement, line)


def _home_pattern(root: str) -> str:
    """The ways in which people write the home's own path."""
    homes = {root, abbreviate(root), CUSTOMARY, "$MOSAIC_HOME", "${MOSAIC_HOME}"}
    abbreviated = [home for home in homes if home.startswith("~")]
    homes |= {name + home[1:] for home in abbreviated for name in ("$HOME", "${HOME}")}
    return "|".join([*map(re.escape, sorted(homes)), r"\$\{MOSAIC_HOME:-[^}]*\}"])


def _leads_somewhere(draft: Draft, old: str, new: str) -> bool:
    """Whether a path with no home in front of it is clearly one in the home."""
    folder = new.rpartition("/")[0]
    return "/" in old and (_exists(draft, new) or (old.count("/") > 1 and _exists(draft, folder)))


def _exists(draft: Draft, path: str) -> bool:
    path = path.removesuffix("/")
    if not is_inside(path) or draft.is_gone(path):
        return False
    return os.path.lexists(f"{draft.root}/{path}") or draft.is_folder(path) or draft.has(path)
