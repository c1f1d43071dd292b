"""Seeded stand-ins for a user's edits, and for frameworks of several shapes."""

import random
from collections.abc import Sequence
from pathlib import Path

Tree = dict[str, bytes]
KINDS = ("insert", "reword", "delete", "append", "copy")


def write(root: Path, files: Tree) -> None:
    for path, data in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)


def edited(rng: random.Random, data: bytes, later: Sequence[bytes]) -> bytes:
    """A file after one to five edits.

    `later` holds the file's texts in later releases, from which a few lines may be copied in.
    """
    lines = data.removesuffix(b"\n").split(b"\n")
    for _ in range(rng.randint(1, 5)):
        kind, at = rng.choice(KINDS), rng.randrange(len(lines))
        own = b"mine-%d" % rng.randrange(10**9)
        if kind == "reword":
            words = lines[at].split(b" ")
            words[rng.randrange(len(words))] = own
            lines[at] = b" ".join(words)
        elif kind == "delete" and len(lines) > 1:
            del lines[at]
        elif kind == "copy" and later:
            _copy_in(rng, lines, rng.choice(later).split(b"\n"))
        else:
            lines.insert(len(lines) if kind == "append" else at, b"- Remember " + own)
    return b"\n".join(lines) + b"\n"


def _copy_in(rng: random.Random, lines: list[bytes], later: list[bytes]) -> None:
    """Copy up to ten of a later text's new lines, after the line that they follow there."""
    fresh = [n for n, line in enumerate(later) if line.strip() and line not in lines]
    if fresh:
        start = rng.choice(fresh)
        run = [later[n] for n in fresh if start <= n < start + 10]
        anchors = (line for line in reversed(later[:start]) if line.strip() and line in lines)
        anchor = next(anchors, None)
        at = lines.index(anchor) + 1 if anchor else 0
        lines[at:at] = run


def framework(rng: random.Random, files: int, churn: float, releases: int = 8) -> dict[str, Tree]:
    """Releases that each change a share of the files by a few lines, and now and then add one."""

    def line() -> bytes:
        return b" ".join(b"w%d" % rng.randrange(5000) for _ in range(8))

    def text() -> list[bytes]:
        return [line() for _ in range(rng.randint(15, 60))]

    current = {f"rules/{n}.md": text() for n in range(files)}
    history = {}
    for release in range(1, releases + 1):
        history[f"{release}.0"] = {path: b"\n".join(t) + b"\n" for path, t in current.items()}
        for path in rng.sample(sorted(current), max(1, round(churn * files))):
            for _ in range(rng.randint(1, 4)):
                at = rng.randrange(len(current[path]))
                gone, come = rng.choice(((0, 1), (0, 3), (1, 1), (1, 0)))
                current[path][at : at + gone] = [line() for _ in range(come)]
        if rng.random() < 0.25:
            current[f"rules/new-{release}.md"] = text()
    return history
