"""Time the merge, in CPU seconds, and fail if it is over a budget.

    merge_speed.py [CORPUS.jsonl.xz]

Each line of a corpus is a JSON object with `path`, `base`, `ours` and `theirs`.
"""

import gc
import json
import lzma
import sys
import time
from collections.abc import Callable

from mosaic_install.merge.three_way import merge

Case = tuple[str, str, str, str]  # base, mine, new and the file's name

SCATTERED_BUDGET = 0.2
CORPUS_BUDGET = 10.0
# Ten times the input takes ten times as long, or a hundred if the merge is quadratic.
GROWTH_BUDGET = 30


def edited(name: str, frame: str, item: str, size: int, mine: int, new: int) -> Case:
    """`size` items in a frame. Of each hundred, the user edits one and the release another."""

    def text(place: int, word: str) -> str:
        items = (item.format(i=i, word=word if i % 100 == place else "same") for i in range(size))
        return frame.replace("ITEMS", "".join(items))

    return text(-1, ""), text(mine, "mine"), text(new, "theirs"), name


def nested(name: str, opening: str, closing: str, depth: int) -> Case:
    base, mine, new = (f"{opening * depth}{value}{closing * depth}\n" for value in range(3))
    return base, mine, new, name


def rewritten(size: int) -> Case:
    base, mine, new = ("".join(f"- {side}{i} rule\n" for i in range(size)) for side in "bmn")
    return base, mine, new, "a.md"


SHAPES: dict[str, Callable[[int], Case]] = {
    "scattered edits": lambda n: edited("a.md", "ITEMS", "- rule {i} is {word}\n", n, 10, 60),
    "neighbouring edits": lambda n: edited("a.md", "ITEMS", "- rule {i} is {word}\n", n, 10, 11),
    "conflicts": lambda n: edited("a.md", "ITEMS", "- rule {i} is {word}\n", n, 10, 10),
    "one long paragraph": lambda n: edited("a.md", "ITEMS", "line {i} is {word}\n", n, 10, 11),
    "one long fence": lambda n: edited("a.md", "```\nITEMS```\n", "v{i} = {word}\n", n, 10, 11),
    "sections": lambda n: edited("a.md", "ITEMS", "# Part {i} is {word}\n", n, 10, 11),
    "repeated lines": lambda n: edited("a.md", "ITEMS", "- {word}\n", n, 10, 60),
    "every line rewritten": rewritten,
    "one line, to 1 MB": lambda n: edited("a.md", "ITEMS\n", "w{i:05} {word} ", 4 * n, 10, 60),
    "one line of one word": lambda n: edited("a.md", "ITEMS\n", "{word} ", 10 * n, 10, 60),
    "JSON keys": lambda n: edited("a.json", '{ITEMS"z": 0}', '"k{i}": "{word}",\n', n, 10, 11),
    "JSON on one line": lambda n: edited("a.json", '{ITEMS"z": 0}', '"k{i}":"{word}",', n, 10, 11),
    "TOML keys": lambda n: edited("a.toml", "ITEMS", 'k{i} = "{word}"\n', n, 10, 11),
    "INI keys": lambda n: edited("a.ini", "[a]\nITEMS", "k{i} = {word}\n", n, 10, 11),
    "YAML keys": lambda n: edited("a.yaml", "ITEMS", "k{i}: {word}\n", n, 10, 11),
    "YAML items": lambda n: edited("a.yaml", "ITEMS", "- k{i} {word}\n", n, 10, 11),
    "nested JSON": lambda n: nested("a.json", "[", "]", 10 * n),
    "nested TOML": lambda n: nested("a.toml", "a={", "}", 10 * n),
    "nested YAML": lambda n: nested("a.yaml", "[", "]", 10 * n),
    "nested quotations": lambda n: nested("a.md", "> ", "", 10 * n),
}


def seconds(cases: list[Case], locate: bool = True) -> tuple[float, int]:
    """The time to merge all the cases, and how many merged cleanly.

    An upgrade only asks whether a file conflicts. `resolve` and `merge-file` also `locate` where.
    """
    files = [(base.encode(), mine.encode(), new.encode(), name) for base, mine, new, name in cases]
    gc.collect()
    start = time.process_time()
    results = (merge(*versions) for versions in files)
    clean = sum(not each.conflicts if locate else each.data is not None for each in results)
    return time.process_time() - start, clean


def main() -> int:
    gc.set_threshold(200_000)  # as in the command
    over = []
    print(f"{'':22}{'2,000':>8}{'20,000':>9}")
    for label, shape in SHAPES.items():
        seconds([shape(200)])  # imports
        (small, _), (large, clean) = seconds([shape(2_000)]), seconds([shape(20_000)])
        print(f"{label:22}{small:8.3f}{large:9.3f}  {'merged' if clean else 'conflict'}")
        if large > GROWTH_BUDGET * max(small, 0.005):
            over.append(f"{label} (growth)")
        if label == "scattered edits" and (large > SCATTERED_BUDGET or not clean):
            over.append(label)
    for corpus in sys.argv[1:]:
        with lzma.open(corpus, "rt", encoding="utf-8") as lines:
            cases = [(c["base"], c["ours"], c["theirs"], c["path"]) for c in map(json.loads, lines)]
        total, clean = seconds(cases, locate=False)
        print(f"corpus: {len(cases)} files in {total:.2f} s, {clean} merged")
        print(f"with each conflict located: {seconds(cases)[0]:.2f} s")
        if total > CORPUS_BUDGET:
            over.append("corpus")
    if over:
        print("Over budget:", ", ".join(over))
    return 1 if over else 0


if __name__ == "__main__":
    sys.exit(main())
