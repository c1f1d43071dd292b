"""Spare the check the reading of Markdown that only one side changed, or neither."""

import re
from collections import defaultdict

from mosaic_install.text.passages import Passage, passages, with_titles

# Items of one line each. The last of a list is not among them, as it may have more lines.
_LONG_LIST = r"(?m)^((?>[-*+] .*+\n(?=[-*+] )){100,}+)"

Place = tuple[str, ...]
"""The titles down to a passage's own."""


class Sections:
    """The base, mine, new and the result, each as its passages."""

    def __init__(self, texts: list[str]) -> None:
        self.versions = [with_titles(passages(text)) for text in texts]
        self.bodies: dict[Place, list[list[str]]] = defaultdict(lambda: [[], [], [], []])
        for number, version in enumerate(self.versions):
            for place, passage in version:
                self.bodies[place][number].append(passage.body)

    def mixed(self) -> set[Place]:
        """The places where the result is not simply the text of the one side that changed it."""
        return {
            place
            for place, (base, mine, new, result) in self.bodies.items()
            if (mine, new) not in ((base, result), (result, base))
        }

    def title(self) -> Place | None:
        """The place of the base's top heading, if it has only one."""
        tops = [place for place, passage in self.versions[0] if passage.level == 1]
        return tops[0] if len(tops) == 1 else None

    def edited(self) -> set[Place]:
        return {place for place, bodies in self.bodies.items() if bodies.count(bodies[0]) < 4}

    def edits_may_share_a_line(self) -> bool:
        """False if the passages that the user changed have no line of those the release changed."""
        base, mine, new = ({passage for _, passage in version} for version in self.versions[:3])
        ours, theirs = mine - base, new - base
        if {p.heading for p in ours} & {p.heading for p in theirs}:
            return True  # they edit one passage, so it is not worth looking
        return any(_bare_lines(ours) & _bare_lines(theirs))

    def have_one_outline(self) -> bool:
        """Whether the result has the headings of one side, and the other left them alone."""
        base, mine, new, result = ([place for place, _ in version] for version in self.versions)
        return (mine, new) in ((base, result), (result, base))

    def keep_their_outline(self) -> bool:
        """Whether every version has every heading."""
        return all(map(all, self.bodies.values()))

    def only(self, places: set[Place]) -> list[str]:
        """The texts, with the heading alone of any passage that is not at one of `places`."""
        texts = [
            "".join(p.heading + (p.body if place in places else "\n") for place, p in version)
            for version in self.versions
        ]
        return _without_steady_items(texts)


def _bare_lines(found: set[Passage]) -> set[str]:
    return set(map(str.strip, "".join(p.heading + p.body for p in found).split("\n")))


def _without_steady_items(texts: list[str]) -> list[str]:
    """Leave out of long lists the items that all versions have once, if only such lists differ."""
    versions = [re.split(_LONG_LIST, text) for text in texts]
    if len({tuple(version[::2]) for version in versions}) > 1 or any("```" in t for t in texts):
        return texts
    for index in range(1, len(versions[0]), 2):
        lists = [version[index].split("\n")[:-1] for version in versions]
        sets = list(map(set, lists))
        if list(map(len, sets)) == list(map(len, lists)):
            steady = set.intersection(*sets)
            for version, items in zip(versions, lists, strict=True):
                version[index] = "".join(f"{item}\n" for item in items if item not in steady)
    return ["".join(version) for version in versions]
