"""The migration steps that update what the user's own text points to: paths and clause ids."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from mosaic_install.home.files import File, is_inside
from mosaic_install.home.locate import CUSTOMARY, abbreviate
from mosaic_install.home.record import Install
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport
from mosaic_install.release.manifest import Manifest
from mosaic_install.release.migrations import Step
from mosaic_install.text.encoding import decode, encode_verbatim, split_lines, verbatim

Rewrite = Callable[[str], str]


def users_files(draft: Draft, install: Install, manifest: Manifest) -> Iterator[str]:
    """The user-layer files: the user's folders, and the overrides files wherever they are."""
    for rule in manifest.rules:
        if rule.owner == "user" and rule.is_folder and rule.path:
            yield from draft.walk(rule.path[:-1])
    yield from (entry.overrides for entry in install.files.values() if entry.overrides)


def update_mentions(
    draft: Draft, install: Install, manifest: Manifest, steps: Sequence[Step]
) -> None:
    rewrites = [_clause(step) for step in steps if step.do == "rename-clause"]
    if moves := [step for step in steps if step.do == "rewrite-path"]:
        rewrites.append(_paths(draft, moves))
    if not rewrites:
        return
    edited = [path for path, entry in install.files.items() if not entry.replaced]
    _rewrite(draft, install, sorted({*edited, *users_files(draft, install, manifest)}), rewrites)


def follow_moves(draft: Draft, path: str) -> None:
    """Update the paths in text that joins a user's file after the migration, from a parked one."""
    install = draft.installed()
    moves = [
        Step("move", "", old, new)
        for old, new in install.moved.items()
        if new and old not in install.files
    ]
    if moves:
        _rewrite(draft, install, [path], [_paths(draft, moves)])


def _rewrite(
    draft: Draft, install: Install, paths: Sequence[str], rewrites: Sequence[Rewrite]
) -> None:
    for path in paths:
        live, entry = draft.read(path), install.files.get(path)
        if (
            not isinstance(live, File)
            or (entry and entry.replaced)
            or not (text := verbatim(live.data))
        ):
            continue
        # Shipped lines are the release's to change, and must still match their base.
        blobs = (entry.base, entry.shipped) if entry and entry.owner != "user" else ()
        shipped = {
            line for blob in blobs if blob for line in (decode(blob.read()) or "").split("\n")
        }
        lines = split_lines(text)
        changed: list[str] = []
        for index, line in enumerate(lines):
            if line.rstrip("\r\n") not in shipped:
                for rewrite in rewrites:
                    lines[index] = rewrite(lines[index])
                changed += (
                    f"line {index + 1}, {change}" for change in _changes(line, lines[index])
                )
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


def _clause(step: Step) -> Rewrite:
    pattern = re.compile(rf"(?<![\w./-]){re.escape(step.old)}(?![\w/-]|\.\w)", re.IGNORECASE)
    return lambda line: pattern.sub(lambda _: step.new, line)


def _paths(draft: Draft, moves: list[Step]) -> Rewrite:
    homes = {draft.root, abbreviate(draft.root), CUSTOMARY, "$MOSAIC_HOME", "${MOSAIC_HOME}"}
    homes |= {
        home.replace("~", name, 1)
        for home in homes
        if home[0] == "~"
        for name in ("$HOME", "${HOME}")
    }
    anchor = "|".join([*map(re.escape, sorted(homes)), r"\$\{MOSAIC_HOME:-[^}]*\}"])
    olds = "|".join(re.escape(step.old) for step in moves)
    pattern = re.compile(rf"(?<![\w./~}}-])((?:{anchor})/|\./)?((?:{olds})(?:[\w./-]*[\w/])?)")

    def exists(path: str) -> bool:
        path = path.removesuffix("/")
        if not is_inside(path) or draft.is_gone(path):
            return False
        return os.path.lexists(f"{draft.root}/{path}") or draft.is_folder(path) or draft.has(path)

    def replacement(found: re.Match[str]) -> str:
        prefix, old = found[1] or "", found[2]
        new = old
        for step in moves:
            new = step.follow(new) or new
        folder = new.rpartition("/")[0]
        leads_somewhere = "/" in old and (exists(new) or (old.count("/") > 1 and exists(folder)))
        if draft.is_gone(old) and not exists(new):
            note = f"Your text mentions {old}, which the release retires."
            draft.notes += [note] * (note not in draft.notes)
            return found[0]
        # A folder that lives on only for the user's own files is still meant as the shipped one.
        stays = exists(old) and not (old.endswith("/") and exists(new))
        return prefix + (new if not stays and (len(prefix) > 2 or leads_somewhere) else old)

    return lambda line: pattern.sub(replacement, line)
