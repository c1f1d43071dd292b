import os
from collections.abc import Iterator
from typing import Any

import click

from mosaic_install.agents.contract.survey import survey
from mosaic_install.agents.reasoning import answers
from mosaic_install.agents.reasoning.binding import Binding, binding
from mosaic_install.agents.reasoning.frameworks import Framework, Place, catalogue, load, resolve
from mosaic_install.cli import checking
from mosaic_install.cli.given import read_text
from mosaic_install.cli.options import Shared, shared
from mosaic_install.cli.terminal import paint, plain, wrap
from mosaic_install.errors import MosaicError
from mosaic_install.home.reading import reading
from mosaic_install.home.view import Home


@click.group("reasoning")
def command() -> None:
    """Show and check reasoning frameworks."""


@command.command("list")
@shared
def list_frameworks(options: Shared) -> int:
    """Show each framework and where it comes from.

    Exits 1 if one is invalid.
    """
    rows = reading(options.root, lambda home: list(_rows(home)))
    invalid = any("error" in row for row in rows)
    lines = [line for row in rows for line in _listed(row)] or ["No reasoning frameworks."]
    return checking.conclude(options, not invalid, {"frameworks": rows}, lines)


@command.command("show")
@click.argument("name", metavar="[ID]", required=False)
@shared
def show(options: Shared, name: str | None) -> None:
    """Show a framework's steps. Default: the bound one."""

    def chosen(home: Home) -> Framework:
        known, bound = _available(home)
        if not (wanted := name or bound):
            raise MosaicError("reasoning", f"No framework is bound. Name one: {', '.join(known)}.")
        return resolve(home, known, wanted)

    framework = reading(options.root, chosen)
    lines = [paint(plain(f"{framework.id} {framework.version}, for {framework.role}"), bold=True)]
    lines += [wrap(text) for text in (framework.path, framework.summary) if text]
    for number, step in enumerate(framework.steps, 1):
        lines += ["", wrap(f"{number}. {step.move}"), wrap(step.question, 3)]
        lines.append(wrap(f"Emits {step.emits}, and cites a {step.cites.replace('-', ' ')}.", 3))
    options.show(_as_json(framework), lines)


@command.command("check")
@checking.text_argument
@click.option("--framework", "name", metavar="ID", help="Expect this one, not the bound one.")
@shared
def check(options: Shared, file: str, name: str | None) -> int:
    """Check that an answer follows a framework's steps.

    It needs one labelled output for each step, in order, each with its citation. With no framework
    bound or named, the answer's labels decide which. Exits 1 if it falls short.
    """
    text = read_text(file)

    def judge(home: Home) -> answers.Verdict:
        known, bound = _available(home)
        expected = resolve(home, known, wanted) if (wanted := name or bound) else None
        return answers.check(text, [load(home, places[0]) for places in known.values()], expected)

    identified, expected, problems = reading(options.root, judge)
    lines = [plain(f"Framework: {identified.id if identified else 'none identified'}")]
    lines += [wrap(problem, 2) for problem in problems] or ["Every step is there, and cited."]
    data = {"framework": identified and identified.id, "expected": expected and expected.id}
    return checking.conclude(options, not problems, {**data, "problems": problems}, lines)


def _available(home: Home) -> tuple[dict[str, list[Place]], Binding | None]:
    found = survey(home)
    return catalogue(home, found.layout, os.curdir), binding(found.documents)


def _rows(home: Home) -> Iterator[dict[str, Any]]:
    known, bound = _available(home)
    for name, (place, *hidden) in known.items():
        row = {"id": name, **place._asdict(), "hides": [other.path for other in hidden]}
        row["bound"] = bound is not None and bound.id == name
        try:
            yield row | _as_json(load(home, place))
        except MosaicError as error:
            yield row | {"error": str(error)}


def _listed(row: dict[str, Any]) -> Iterator[str]:
    title = f"{row['id']} {row.get('version', '(invalid)')}" + " (bound)" * row["bound"]
    yield paint(plain(title), bold=True) + plain(f"  {row['tier']}: {row['path']}")
    yield from (wrap(row[key], 2) for key in ("summary", "error") if row.get(key))
    yield from (wrap(f"Hides {path}", 2) for path in row["hides"])


def _as_json(framework: Framework) -> dict[str, Any]:
    return framework._asdict() | {"steps": [step._asdict() for step in framework.steps]}
