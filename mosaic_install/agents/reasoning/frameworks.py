"""Finding a framework's file, `<id>.md`, and reading its front matter."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mosaic_install.agents.inline import slug
from mosaic_install.agents.law.layout import ContractLayout, matches_star_md
from mosaic_install.agents.reasoning.binding import Binding
from mosaic_install.errors import MosaicError
from mosaic_install.home.folders import up_to_repository
from mosaic_install.home.view import Home
from mosaic_install.text.encoding import readable
from mosaic_install.text.markdown import front_matter

MAX_FRONT_MATTER = 64 * 2**10
CITES = ("source", "prior-step")


class ReasoningStep(NamedTuple):
    id: str
    move: str
    question: str
    emits: str
    cites: str


class ReasoningFramework(NamedTuple):
    id: str
    version: str
    role: str
    summary: str
    steps: tuple[ReasoningStep, ...]
    path: str

    def is_newer_than(self, other: "ReasoningFramework") -> bool:
        return _numbers(self.version) > _numbers(other.version)


class FrameworkFile(NamedTuple):
    tier: str
    path: str


def catalogue(
    home: Home, layout: ContractLayout, project: str | None = None
) -> dict[str, list[FrameworkFile]]:
    """The files for each id. The first hides the others. `project` is a folder to start from."""
    found: dict[str, list[FrameworkFile]] = {}
    for tier, folder in layout.reasoning.items():
        for name, path in (
            _project_files(project, folder) if tier == "project" else _files(home, folder)
        ):
            if is_framework(name):
                found.setdefault(name[:-3].lower(), []).append(FrameworkFile(tier, path))
    return dict(sorted(found.items()))


def is_framework(name: str) -> bool:
    return matches_star_md(name) and name.lower() != "readme.md"


def load(home: Home, place: FrameworkFile) -> ReasoningFramework:
    return parse(readable(home.data(place.path) or b"", place.path), place.path)


def resolve(
    home: Home, places: dict[str, list[FrameworkFile]], wanted: Binding | str
) -> ReasoningFramework:
    """An invalid file is an error, and never gives way to the one that it hides."""
    name = wanted.lower() if isinstance(wanted, str) else wanted.id
    if name in places:
        return load(home, places[name][0])
    where = "" if isinstance(wanted, str) else f", which {wanted.path} binds"
    way = f"Name one of: {', '.join(places)}." if places else "None is installed, so name none."
    raise MosaicError("reasoning", f"There is no reasoning framework `{name}`{where}. {way}")


def hidden_newer(home: Home, places: list[FrameworkFile]) -> str | None:
    """A sentence, if the first of an id's files hides a newer version."""
    own = load(home, places[0])
    for hidden in (load(home, place) for place in places[1:]):
        if hidden.is_newer_than(own):
            return (
                f"Your {own.path} (version {own.version}) hides the newer {hidden.path} "
                f"(version {hidden.version})."
            )
    return None


def parse(text: str, path: str) -> ReasoningFramework:
    """Raises for an invalid framework, with its file and field."""
    try:
        fields = _mapping(_front(text), "the front matter")
        name, version, role = (_text(fields, key) for key in ("id", "version", "appliesToRole"))
        if name.lower() != os.path.basename(path)[:-3].lower():
            raise ValueError(f"`id` is {name}, which is not the file's name")
        version = version.removeprefix("v")
        if not re.fullmatch(r"\d{1,9}(\.\d{1,9}){0,2}", version):
            raise ValueError("`version` must be a number such as 1 or 1.2")
        summary = _text(fields, "summary") if fields.get("summary") else ""
        return ReasoningFramework(
            name.lower(), version, role, summary, _steps(fields.get("steps")), path
        )
    except ValueError as error:
        raise MosaicError("reasoning", f"{path}: {error}. Correct it, or remove it.") from error


def _numbers(version: str) -> list[int]:
    """Always three, so that 1 and 1.0 are one version."""
    return [int(number) for number in f"{version}.0.0".split(".")[:3]]


def _front(text: str) -> Any:
    import yaml

    front = front_matter(text)
    if front is None:
        raise ValueError("it must open with front matter, between two lines of `---`")
    if len(front) > MAX_FRONT_MATTER:
        raise ValueError(f"the front matter is over the limit of {MAX_FRONT_MATTER >> 10} KiB")
    try:
        return yaml.load(front, yaml.BaseLoader)  # which builds only text, lists and tables
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"line {line} is not valid YAML ({error.problem})") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError("the front matter has a control character or nests too deep") from error


def _steps(items: Any) -> tuple[ReasoningStep, ...]:
    if not isinstance(items, list) or not items:
        raise ValueError("`steps` must be a list of one step or more")
    steps: list[ReasoningStep] = []
    for number, item in enumerate(items, 1):
        fields, where = _mapping(item, f"step {number} of `steps`"), f" of step {number}"
        name, move, question, emits, cites = (
            _text(fields, key, where) for key in ReasoningStep._fields
        )
        step = ReasoningStep(slug(name), move, question, slug(emits), slug(cites))
        if step.cites not in CITES:
            raise ValueError(f"`cites`{where} must be {' or '.join(CITES)}")
        if step.cites == "prior-step" and not steps:
            raise ValueError(f"`cites`{where} must be source, since no step comes before it")
        for key in ("id", "emits"):
            if getattr(step, key) in ("", *(getattr(other, key) for other in steps)):
                raise ValueError(f"`{key}`{where} must be a name that no other step has")
        steps.append(step)
    return tuple(steps)


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be lines of `field: value`")
    return {slug(key).replace("-", ""): item for key, item in value.items()}


def _text(fields: dict[str, Any], key: str, where: str = "") -> str:
    value = fields.get(key.lower(), "")
    if not isinstance(value, str):
        raise ValueError(f"`{key}`{where} must be text")
    if not value.strip():
        raise ValueError(f"`{key}`{where} is missing")
    text = " ".join(value.split())
    if any(c < " " or "\ud800" <= c <= "\udfff" for c in text):
        raise ValueError(f"`{key}`{where} has a control character")
    return text


def _files(home: Home, folder: str) -> Iterator[tuple[str, str]]:
    return ((name, f"{folder}/{name}") for name in home.names(folder))


def _project_files(start: str | None, folder: str) -> Iterator[tuple[str, str]]:
    """Those of the nearest folder that has any, up to the top of the repository."""
    if start is None:
        return
    start = os.path.abspath(start)
    trail = up_to_repository(start) or [start]  # outside one, the folders above may be anyone's
    places = (os.path.join(each, *folder.split("/")) for each in trail)
    if place := next(filter(os.path.isdir, places), None):
        yield from ((name, os.path.join(place, name)) for name in sorted(os.listdir(place)))
