"""A history as a person reads it: each edit, release and command, with what it changed."""

import difflib

from upgrade.histories.documents import identity_of


class Diary:
    def __init__(self):
        self._entries = []
        self._shipped = {}

    def note(self, title, before=None, after=None):
        """`before` and `after` give each path's mode and text."""
        self._entries.append((title, before or {}, after or {}, False))

    def release(self, version, before, after, others):
        """`others` are the source's changed files that are not shipped, such as migrations."""
        for text, _ in after.values():
            self._shipped.setdefault(text, version)
        others = {path: (0o644, text) for path, text in others.items()}
        self.note(f"release {version}", _as_tree(before), others | _as_tree(after))

    def report(self, report, before, after):
        self._entries.append((report, before, after, True))

    def __str__(self):
        lines = []
        for title, before, after, is_run in self._entries:
            lines += _summary(title) if is_run else [title]
            for path in sorted({*before, *after}):
                old, new = (tree.get(path, (0, None)) for tree in (before, after))
                if old != new and (old[1], new[1]) != (None, None) and "/." not in path:
                    lines += self._change(path, old[1], *new, is_run)
        return "\n".join(lines)

    def _change(self, path, old, mode, new, is_run):
        if new is None:
            return [f"  {path}: gone"]
        title = f"  {path}: {identity_of(new) or 'text'}, mode {mode:o}"
        if is_run and new in self._shipped:
            return [f"{title}, as release {self._shipped[new]} has it"]
        if identity_of(new) != identity_of(old or ""):
            return [title]
        diff = list(difflib.unified_diff((old or "").splitlines(), new.splitlines(), n=1))
        return [title, *(f"    {line.rstrip()}" for line in diff[2:])]


def _as_tree(release):
    return {path: (0o755 if runs else 0o644, text) for path, (text, runs) in release.items()}


def _summary(report):
    if "error" in report:
        return [f"error: {report['message']}"]
    files = [f"{file['action']} {file['path']}: {file['reason']}" for file in report["files"]]
    items = [f"open {item['path']} ({item['kind']})" for item in report["open"]]
    return [*files, *items, f"snapshot {report['snapshot']}"]
