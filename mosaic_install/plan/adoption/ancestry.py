"""Which shipped texts an edited file may descend from, going by the lines in which they differ."""

from collections.abc import Mapping

from mosaic_install.home.files import Blob
from mosaic_install.plan.adoption.recognition import Recognition
from mosaic_install.text.encoding import canonical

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

    def resembles_any(self) -> bool:
        return any(map(self.resembles, self.texts.values()))

    def lean(self, start: Blob, toward: Blob) -> float:
        """The share of the changes from one text to another that the live file has, from 0 to 1."""
        first, second = self.lines(start), self.lines(toward)
        taken = len((second - first) & self._own) + len(first - second - self._own)
        return taken / (len(first ^ second) or 1)

    def plausible(self, vote: Recognition) -> list[Blob]:
        """The bases that cannot be ruled out, the nearest first."""
        texts = self.texts
        rivals = [release for release in texts if release in vote.rivals] or list(texts)
        nearest = min(rivals, key=lambda n: (self.distance(texts[n]), n != vote.best))
        field = {*rivals, *self._with_repealed_lines(nearest)}
        # Of the releases that share a text, the oldest outranks all that the others do.
        oldest = {texts[n]: n for n in sorted(field, reverse=True)}.values()
        kept = [n for n in sorted(field) if not any(self._outranks(one, n, vote) for one in oldest)]
        if nearest in kept:
            kept += (n for n in texts if n not in field and self._hints_at(n, nearest, vote))
        kept.sort(key=lambda n: (self.distance(texts[n]), n != vote.best))
        return list(dict.fromkeys(texts[release] for release in kept))

    def _outranks(self, one: int, other: int, vote: Recognition) -> bool:
        """Whether the file sides with one release in every line where the two differ."""
        if other == vote.best < one and self.holds_all(self.texts[other]):
            return False  # what the later release added may have been copied in by hand
        return self.lean(self.texts[other], self.texts[one]) == 1

    def _hints_at(self, release: int, nearest: int, vote: Recognition) -> bool:
        """Whether the file leans far enough toward a release that the vote went against."""
        lean = self.lean(self.texts[nearest], self.texts[release])
        if release in vote.suspects:
            return lean > 0
        # Installers skip edited files, which so stay older. Later lines are mostly hand copies.
        return lean > 0.5 if release < nearest else lean >= _NEARLY_ALL

    def _with_repealed_lines(self, since: int) -> list[int]:
        """The older releases of which the file has lines that none has shipped since."""
        later = {text for release, text in self.texts.items() if release >= since}
        not_shipped = self._own.difference(*map(self.lines, later))
        return [n for n, text in self.texts.items() if not_shipped & self.lines(text)]


def _lines(data: bytes) -> Lines:
    return frozenset(canonical(data).split(b"\n")) - {b""}
