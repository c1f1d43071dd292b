"""The order of versions, as Python, SemVer and calendars write them, and ranges of versions."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.remembering import remembered

_LONGEST = 256
_DATE = r"(\d{4})-(\d\d)(?:-(\d\d)(?:[._-](\d+))?)?"
_SEMVER_CORE = r"(?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*)){2}"
_SUFFIXED = r"(\d+(?:\.\d+)*)-([0-9a-z][0-9a-z.-]*)(?:\+[0-9a-z.-]+)?"
_PRE_RELEASE_WORDS = {"a": "alpha", "b": "beta"}
_DEVELOPMENT, _PRE_RELEASE, _STABLE = range(3)

_CLAUSE = r"(>=|<=|==|!=|~=|[<>=^~])?\s*([^\s,<>=^~]+)"
_WILDCARD = r"v?((?:\d+\.)*)[*xX](?:\.[*xX])*"
_COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "==": operator.eq}

Words = tuple[tuple[bool, int | str], ...]
"""Numbers and words to sort by. Each is marked as a word or not, since numbers come first."""


class Number(NamedTuple):
    """A version's place in the order. Spellings of one version give equal numbers."""

    epoch: int
    parts: tuple[int, ...]
    """Without trailing zeros."""
    stage: int = _STABLE
    pre_release: Words = ()
    post_release: int = -1
    development: float = float("inf")
    local: Words = ()

    @property
    def is_stable(self) -> bool:
        return self.stage == _STABLE and self.development == float("inf")


@remembered(None)
def parse_version(version: str) -> Number | None:
    """None is text that is no version. `2.0.0-1` is read as SemVer, so it precedes `2.0.0`."""
    if len(version) > _LONGEST or not version.isascii():
        return None
    text = version.strip().lower().removeprefix("v")
    if date := re.fullmatch(_DATE, text):
        return Number(0, _trimmed(date.groups("0")))
    suffixed = re.fullmatch(_SUFFIXED, text)
    is_semver = suffixed and re.fullmatch(_SEMVER_CORE, suffixed[1]) and suffixed[2][0].isdigit()
    if not is_semver and (number := _as_python(text)):
        return number
    if suffixed:
        return Number(0, _trimmed(suffixed[1].split(".")), _PRE_RELEASE, _words(suffixed[2]))
    return None


def version_key(version: str | None) -> tuple[int, Number | str]:
    """Orders versions. One that is no version number sorts first, by its text."""
    number = parse_version(version or "")
    return (1, number) if number else (0, version or "")


def is_older(version: str | None, than: str | None) -> bool:
    """Only version numbers have an order."""
    if not version or not than or version == than:
        return False
    key = version_key(version)
    is_number = bool(key[0])
    return is_number and key < version_key(than)


def newest(versions: Iterable[str], wanted: str | None = None) -> str | None:
    """The newest version in a range, or the one that `wanted` names, or the newest stable one."""
    admits = parse_range(wanted or "*")
    if admits is None:
        versions = list(versions)
        named = (each for each in versions if version_key(each) == version_key(wanted))
        return wanted if wanted in versions else next(named, None)
    admitted = [each for each in versions if (number := parse_version(each)) and admits(number)]
    return max(admitted, key=version_key, default=None)


def parse_range(text: str) -> Callable[[Number], bool] | None:
    """The test for a range in pip's or npm's notation. None is text that is not meant as one.

    Pre-releases are in a range only if it names one.
    """
    if not (re.match(r"\s*([<>=^~]|!=)", text) or "||" in text or _starts_with_wildcard(text)):
        return None
    alternatives = [_clauses(each, text) for each in text.split("||")]
    return lambda number: any(all(test(number) for test in tests) for tests in alternatives)


def _starts_with_wildcard(text: str) -> bool:
    """A lone `x` is a likelier name for a branch than for every version."""
    return text not in ("x", "X") and bool(re.match(rf"{_WILDCARD}($|[\s,])", text))


def _clauses(alternative: str, whole: str) -> list[Callable[[Number], bool]]:
    clauses = re.findall(_CLAUSE, alternative[:_LONGEST])
    tests = [test for sign, version in clauses if (test := _test(sign, version))]
    unread = re.sub(_CLAUSE, "", alternative[:_LONGEST]).strip(", ") or alternative[_LONGEST:]
    if unread or not tests or len(tests) < len(clauses):
        raise MosaicError(
            "unknown-ref",
            f"--ref {whole!r} is not a range of versions. Write one like '>=1.2,<2', '^1.2' or 1.x",
        )
    bounds = filter(None, (parse_version(version) for _, version in clauses))
    if all(bound.is_stable for bound in bounds):
        tests.append(lambda number: number.is_stable)
    return tests


def _test(sign: str, version: str) -> Callable[[Number], bool] | None:
    sign = "==" if sign in ("", "=") else sign
    if wildcard := re.fullmatch(_WILDCARD, version):
        start = tuple(map(int, re.findall(r"\d+", wildcard[1])))
        if sign in ("==", "!="):
            return lambda number: _starts_with(number, start) == (sign == "==")
        version = wildcard[1].rstrip(".")
    bound = parse_version(version)
    if bound is None:
        return None
    if sign == "!=":
        return lambda number: number != bound
    if sign == "<":
        # Below 2 means before any pre-release of 2 as well.
        limit = Number(bound.epoch, bound.parts, -1) if bound.is_stable else bound
        return lambda number: number < limit
    if sign in _COMPARISONS:
        return lambda number: _COMPARISONS[sign](number, bound)
    written = tuple(map(int, re.findall(r"\d+", re.split(r"(?<=\d)[^\d.]|\.\D", version)[0])))
    first_nonzero = next((n for n, part in enumerate(written) if part), len(written))
    fixed = {"~=": written[:-1], "~": written[:2], "^": written[: first_nonzero + 1]}[sign]
    return lambda number: number >= bound and _starts_with(number, fixed)


def _starts_with(number: Number, start: tuple[int, ...]) -> bool:
    return (number.parts + (0,) * len(start))[: len(start)] == start


def _as_python(text: str) -> Number | None:
    from packaging.version import InvalidVersion, Version

    try:
        version = Version(text)
    except InvalidVersion:
        return None
    number = Number(version.epoch, _trimmed(version.release), local=_words(version.local or ""))
    if version.post is not None:
        number = number._replace(post_release=version.post)
    if version.dev is not None:
        stage = _DEVELOPMENT if version.post is None else _STABLE
        number = number._replace(stage=stage, development=version.dev)
    if version.pre:
        word, count = version.pre
        words = _words(f"{_PRE_RELEASE_WORDS.get(word, word)}.{count}")
        number = number._replace(stage=_PRE_RELEASE, pre_release=words)
    return number


def _trimmed(parts: Iterable[int | str]) -> tuple[int, ...]:
    numbers = list(map(int, parts))
    while numbers and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)


def _words(text: str) -> Words:
    words = re.findall(r"\d+|[a-z]+", text)
    return tuple((False, int(word)) if word.isdigit() else (True, word) for word in words)
