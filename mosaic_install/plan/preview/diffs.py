"""Differences between files, in git's format."""

from collections.abc import Iterator
from difflib import unified_diff

from mosaic_install.home.files import File
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.plan.model import Plan
from mosaic_install.text.encoding import decode, split_lines


def of_plan(plan: Plan) -> str:
    return "".join(of_file(*change) for change in plan.changes if not is_bookkeeping(change.path))


def of_file(path: str, before: File | None, after: File | None) -> str:
    return "".join(_lines(path.lstrip("/"), before, after))


def _lines(path: str, before: File | None, after: File | None) -> Iterator[str]:
    yield f"diff --git a/{path} b/{path}\n"
    if before and after:
        if _mode(before) != _mode(after):
            yield f"old mode {_mode(before)}\nnew mode {_mode(after)}\n"
    elif file := before or after:
        yield f"{'new' if after else 'deleted'} file mode {_mode(file)}\n"
    names = f"a/{path}" if before else "/dev/null", f"b/{path}" if after else "/dev/null"
    old, new = (decode(file.data) if file else "" for file in (before, after))
    if old is None or new is None:
        yield f"Binary files {names[0]} and {names[1]} differ\n"
        return
    for line in unified_diff(split_lines(old), split_lines(new), *names):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _mode(file: File) -> str:
    return "100755" if file.mode & 0o100 else "100644"
