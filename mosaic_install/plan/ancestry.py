"""Which shipped texts an edited file may descend from, going by the lines in which they differ."""

from collections.abc import Mapping

from mosaic_install.home.files import Blob
from mosaic_install.merge.text import canonical
from mosaic_install.plan.recognition import Recognition

_NEARLY_ALL = 0.9

Lines = frozenset[bytes]


class Ancestry:
    """A live file, and the text that each release shipped at its path."""

    def __init__(self, live: bytes, texts: Mapping[int, Blob]) -> None:
        self.texts = texts
        self._own = _lines(live)
        self._lines: dict[Blob, Lines] = {}

    def lines(self, text: Blob) -> Lines:
        if text not in self._lines:
            self._lines[text] = _lines(text.read())
        return self._lines[text]

    def distance(self, text: Blob | None) -> int:
        return len(self._own ^ self.lines(text)) if text else len(self._own)

    def holds_all(self, text: Blob) -> bool:
        return self.lines(text) <= self._own

    def resembles(self, text: Blob) -> bool:
        """Whether half of the shorter is in the other. Headings and comments prove little."""
        own, other = (
            {line for line in lines if not line.startswith(b"#")}
            for lines in (self._own, self.lines(text))
        )
        shorter = max(1, min(len(own), len(other)))
        return not self.distance(text) or 2 * len(own & other) >= shorter

    def lean(self, start: Blob, toward: Blob) -> float:
        """The share of the changes from one text to another that the live file has, from 0 to 1."""
        first, second = self.lines(start), self.lines(toward)
        taken = len((second - first) & self._own) + len(first - second - self._own)
        return taken / (len(first ^ second) or 1)

    def plausible(self, home: Recognition) -> list[Blob]:
        """The bases that cannot be ruled out, the nearest first."""
        texts = self.texts
        rivals = [index for index in texts if index in home.rivals] or list(texts)
        rivals.sort(key=lambda index: (self.distance(texts[index]), index != home.best))
        likeliest = texts[rivals[0]]
        outsiders = [index for index in texts if index not in rivals]
        older = [texts[index] for index in outsiders if self._has_repealed_lines(index, rivals[0])]

        # A text is out when the file sides with another in every line where the two differ.
        field = dict.fromkeys([*(texts[index] for index in rivals), *older])
        bases = [text for text in field if all(self.lean(text, other) < 1 for other in field)]
        for index in outsiders:
            lean = self.lean(likeliest, texts[index])
            if index in home.suspects:
                fits = lean > 0
            else:
                # People copy later lines in by hand, so being nearer a later text means little.
                fits = lean > 0.5 if index < rivals[0] else lean >= _NEARLY_ALL
            if fits and likeliest in bases:
                bases.append(texts[index])
        return sorted(dict.fromkeys(bases), key=self.distance)

    def _has_repealed_lines(self, older: int, since: int) -> bool:
        """Whether the file has lines of an older release that none has shipped since."""
        lines = self._own & self.lines(self.texts[older])
        later = (self.lines(text) for index, text in self.texts.items() if index >= since)
        return older < since and bool(lines.difference(*later))


def _lines(data: bytes) -> Lines:
    return frozenset(canonical(data).split(b"\n")) - {b""}
