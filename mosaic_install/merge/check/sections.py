"""Spare the check the reading of Markdown that only one side changed, or neither."""

from collections import defaultdict

from mosaic_install.text.passages import passages, with_titles

_Place = tuple[str, ...]
"""The titles down to a passage's own."""


class Sections:
    """The base, mine, new and the result, each as its passages."""

    def __init__(self, texts: list[str]) -> None:
        self.versions = [with_titles(passages(text)) for text in texts]
        self.bodies: dict[_Place, list[list[str]]] = defaultdict(lambda: [[], [], [], []])
        for number, version in enumerate(self.versions):
            for place, passage in version:
                self.bodies[place][number].append(passage.body)

    def mixed(self) -> set[_Place]:
        """The places where the result is not simply the text of the one side that changed it."""
        return {
            place
            for place, (base, mine, new, result) in self.bodies.items()
            if (mine, new) not in ((base, result), (result, base))
        }

    def edited(self) -> set[_Place]:
        return {place for place, bodies in self.bodies.items() if bodies.count(bodies[0]) < 4}

    def have_one_outline(self) -> bool:
        """Whether the result has the headings of one side, and the other left them alone."""
        base, mine, new, result = ([place for place, _ in version] for version in self.versions)
        return (mine, new) in ((base, result), (result, base))

    def only(self, places: set[_Place]) -> list[str]:
        """The texts, with the heading alone of any passage that is not at one of `places`."""
        return [
            "".join(p.heading + (p.body if place in places else "\n") for place, p in version)
            for version in self.versions
        ]
