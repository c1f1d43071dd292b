"""The migration steps that update what the user's own text points to: paths and clause ids."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from mosaic_install.home import probes
from mosaic_install.home.files import File, is_inside
from mosaic_install.home.locate import CUSTOMARY, abbreviate
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport
from mosaic_install.release.moves import Move, after_moves, stated_moves
from mosaic_install.results.report import Gist
from mosaic_install.text.encoding import decode, encode_verbatim, split_lines, verbatim

Rewrite = Callable[[str], str]


def users_files(draft: Draft) -> Iterator[str]:
    """The user-layer files: the user's folders, and the overrides files wherever they are."""
    for rule in draft.manifest.rules:
        if rule.owner == "user" and rule.is_folder and rule.path:
            paths = draft.walk(rule.path.removesuffix("/"))
            yield from (p for p in paths if draft.record.holder(p) in (None, draft.focus))
    yield from (entry.overrides for entry in draft.installed().files.values() if entry.overrides)


def users_text(draft: Draft) -> list[str]:
    """The files in which the user may write."""
    editable = (path for path, entry in draft.installed().files.items() if not entry.replaced)
    return sorted({*editable, *users_files(draft)})


def update_mentions(
    draft: Draft,
    moves: Sequence[Move],
    words: Sequence[Move] = (),
    paths: Sequence[str] | None = None,
) -> None:
    """Follow the paths that have moved and the names that have changed, by default in all text."""
    rewrites = [_word_rewrite(old, new) for old, new in words]
    if not (words or moves):
        return
    draft.respellings += (*words, *moves)
    pattern = _mention_pattern(draft.root, moves) if moves else None
    for path in users_text(draft) if paths is None else paths:
        of_paths = [_path_rewrite(draft, path, pattern, moves)] if pattern else []
        _rewrite(draft, path, [*rewrites, *of_paths])


def follow_moves(draft: Draft, path: str) -> None:
    """Update the paths in text that joins a user's file after the migration, from a parked one."""
    install = draft.installed()
    moves = [(old, new) for old, new in stated_moves(install.moved) if old not in install.files]
    moves[:0] = _kept_files(draft)
    if moves:
        draft.respellings += (move for move in moves if move not in draft.respellings)
        pattern = _mention_pattern(draft.root, moves)
        _rewrite(draft, path, [_path_rewrite(draft, path, pattern, moves)])


def moved_folders(draft: Draft) -> Iterator[tuple[str, str, str]]:
    """Each moved folder's old path and new one, and the folder for the user's own files of it."""
    for old, new in stated_moves(draft.installed().moved):
        if old.endswith("/") and (own_folder := draft.manifest.overrides_for(new)):
            yield old, new, own_folder


def _kept_files(draft: Draft) -> Iterator[Move]:
    """The user's own files from a moved folder go among their overrides, and not with the rest."""
    for old, new, own_folder in moved_folders(draft):
        for path in draft.walk(own_folder.removesuffix("/")):
            name = path.removeprefix(own_folder)
            if new + name not in draft.installed().files:
                yield old + name, path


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
        owner = entry.owner if entry else "user"
        gist = Gist("Paths in it follow the files that moved.")
        draft.report(FileReport(path, owner, "update", reason, yours=True, gist=gist))


def _changes(old: str, new: str) -> Iterator[str]:
    for before, after in zip(old.split(), new.split(), strict=False):
        if before != after:
            yield " to ".join(word.strip("`'\"()[]<>,.;:") for word in (before, after))


def _word_rewrite(old: str, new: str) -> Rewrite:
    pattern = re.compile(rf"(?<![\w./-]){re.escape(old)}(?![\w/-]|\.\w)", re.IGNORECASE)
    return lambda line: pattern.sub(lambda _: new, line)


def _mention_pattern(root: str, moves: Sequence[Move]) -> re.Pattern[str]:
    olds = "|".join(re.escape(old) for old, _ in moves)
    return re.compile(
        rf"(?<![\w./~}}-])(?P<prefix>(?P<home>{_home_pattern(root)})/|\./)?"
        rf"(?P<path>(?:{olds})(?:[\w./-]*[\w/])?)"
    )


def _path_rewrite(
    draft: Draft, path: str, pattern: re.Pattern[str], moves: Sequence[Move]
) -> Rewrite:
    def replacement(found: re.Match[str]) -> str:
        old = found["path"]
        new = after_moves(old, moves)
        if draft.is_gone(old) and not _exists(draft, new):
            draft.note_once(f"Your text mentions {old}, which the release retires.")
            return found[0]
        if _exists(draft, old) and not _has_lost_files(draft, old):
            return found[0]
        if not (found["home"] or _is_clearly_in_home(draft, path, old, new)):
            if "/" in old and draft.has(new):
                draft.note_once(
                    f"{path} mentions {old}. If it means the home's, that is now {new}."
                )
            return found[0]
        return (found["prefix"] or "") + new

    return lambda line: pattern.sub(replacement, line)


def _home_pattern(root: str) -> str:
    """The ways in which people write the home's own path."""
    homes = {root, abbreviate(root), CUSTOMARY, "$MOSAIC_HOME", "${MOSAIC_HOME}"}
    homes |= {home.replace(os.sep, "/") for home in homes}
    abbreviated = [home for home in homes if home.startswith("~")]
    homes |= {name + home[1:] for home in abbreviated for name in ("$HOME", "${HOME}")}
    return "|".join([*map(re.escape, sorted(homes)), r"\$\{MOSAIC_HOME:-[^}]*\}"])


def _is_clearly_in_home(draft: Draft, path: str, old: str, new: str) -> bool:
    """Whether a path that `path` mentions, with no home in front of it, can only be the home's.

    Any project may have a `guides/`, and even a `guides/TESTING.md`. So it must name a file here,
    and either be long or stand in text that came from a shipped file, whose paths are the home's.
    """
    if "/" not in old or not draft.has(new):
        return False
    files = draft.installed().files
    is_seeded = path in files and files[path].owner != "user"
    return old.count("/") > 1 or is_seeded or any(e.overrides == path for e in files.values())


def _has_lost_files(draft: Draft, path: str) -> bool:
    """Such a folder lives on only for the user's own files, and is meant as the shipped one."""
    folder = path.removesuffix("/")
    return path.endswith("/") and any(map(draft.is_gone, draft.home.walk(folder)))


def _exists(draft: Draft, path: str) -> bool:
    path = path.removesuffix("/")
    if not is_inside(path) or draft.is_gone(path):
        return False
    return probes.exists(f"{draft.root}/{path}") or draft.is_folder(path) or draft.has(path)
