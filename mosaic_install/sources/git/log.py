"""What each commit changed, from one pass over the history that reads no file."""

import stat

from mosaic_install.home.files import Blob
from mosaic_install.sources.commits import Commit, Edit
from mosaic_install.sources.git.cache import damaged
from mosaic_install.sources.git.objects import Objects, TreeEntry
from mosaic_install.sources.git.process import run


def read_log(objects: Objects, tip: str, subdir: str, name: str) -> list[Commit]:
    """`tip` and all its ancestors, parents first. `name` is what to call them in a message."""

    def blob(mode: str, digest: str, path: str) -> Blob | None:
        entry = TreeEntry(int(mode, 8), digest)
        return objects.file(entry, name, path).blob if stat.S_ISREG(entry.mode) else None

    listed = _output(objects.folder, "rev-list", "--topo-order", "--reverse", "--parents", tip)
    # Each merge is compared with its first parent alone.
    pairs = [line.split()[:2] for line in listed.splitlines()]
    parents = {commit: parent[0] if parent else None for commit, *parent in pairs}
    within = ("--", f":(literal){subdir}/") if subdir else ()
    compare = ("diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", *within)
    feed = "".join(" ".join(pair) + "\n" for pair in pairs)

    edits: dict[str, list[Edit]] = {commit: [] for commit in parents}
    fields = iter(_output(objects.folder, *compare, feed=feed).split("\0")[:-1])
    commit = tip
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        old_mode, new_mode, old, new, _ = field[1:].split()
        path = next(fields).removeprefix(f"{subdir}/")
        edits[commit].append(Edit(path, blob(old_mode, old, path), blob(new_mode, new, path)))
    return [Commit(commit, parent, edits[commit]) for commit, parent in parents.items()]


def _output(clone: str, *arguments: str, feed: str = "") -> str:
    done = run(clone, *arguments, feed=feed)
    if not done.ok:
        raise damaged(clone, done.cause)
    return done.output
