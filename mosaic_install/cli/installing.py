"""What `init` and `upgrade` share: their options, and the way from those to a Plan."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import click

from mosaic_install.cli.options import Shared, dry_run
from mosaic_install.cli.progress import progress
from mosaic_install.cli.terminal import plain
from mosaic_install.cli.writing import carry_out
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.plan.answers import Answering
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Intent
from mosaic_install.plan.upgrade import Request, plan
from mosaic_install.release.manifest import Question
from mosaic_install.release.tables import load_toml
from mosaic_install.sources.origin import SourceOptions
from mosaic_install.sources.source import open_source

_PATH = click.Path(readable=False)
_OPTIONS = (
    click.option(
        "--source",
        metavar="S",
        type=_PATH,
        help="A folder or a git URL. Default: the home's last source, else the bundled framework.",
    ),
    click.option("--ref", metavar="R", help="Pin a git tag, branch or commit, until --ref latest."),
    click.option(
        "--signers",
        metavar="FILE",
        type=_PATH,
        help="Take only tags signed by these SSH keys (allowed_signers), until --signers none.",
    ),
    click.option(
        "--accept-moved", metavar="COMMIT", help="Take a tag that has moved to this commit."
    ),
    click.option("--subdir", metavar="P", help="The framework's folder inside the source."),
    click.option(
        "--manifest", metavar="FILE", type=_PATH, help="A manifest for a source that has none."
    ),
    click.option(
        "--history", metavar="DIR", type=_PATH, help="Past releases, a subfolder a version."
    ),
    click.option(
        "--from",
        "from_version",
        metavar="VERSION",
        help="The release that a home with no record came from.",
    ),
    click.option(
        "--set", "settings", metavar="KEY=VALUE", multiple=True, help="Answer a question."
    ),
    click.option("--answers", metavar="FILE", type=_PATH, help="Answers, as TOML or JSON."),
    click.option("--detect", is_flag=True, help="Look for this system's programs again."),
    dry_run,
    click.option("--diff", is_flag=True, help="Show each change to a file."),
    click.option(
        "--force",
        is_flag=True,
        help="Allow a downgrade, another framework, or a folder in which nothing is recognised.",
    ),
)


def install_options(function: Callable[..., int | None]) -> Callable[..., int | None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def install(intent: Intent, options: Shared, given: dict[str, Any]) -> int:
    typed = {key: value for key, value in given.items() if key in SourceOptions._fields}
    where = SourceOptions(**typed, may_ask=options.may_ask)
    for key in ("source", "ref", "signers", "manifest"):
        if typed[key] == "":
            raise click.UsageError(f"--{key} is empty. Give it a value, or leave it out.")
    answers = _answers_file(given["answers"]) | dict(map(_setting, given["settings"]))
    answering = Answering(answers, given["detect"], cache(_ask) if options.may_ask else None)
    request = Request(intent, answering, given["from_version"], given["force"], bool(where.history))

    def planner(home: Home) -> Draft:
        with progress(wanted=not options.quiet) as show:
            source = open_source(home, where._replace(progress=show))
        return plan(home, source, request)

    return carry_out(options, planner, given["dry_run"], given["diff"])


def _ask(question: Question) -> str:
    return str(click.prompt(plain(question.prompt or question.key), question.default, err=True))


def _setting(typed: str) -> tuple[str, str]:
    key, equals, value = typed.partition("=")
    if not equals:
        raise click.UsageError(f"--set takes KEY=VALUE, and got {typed!r}.")
    return key.strip(), value


def _answers_file(name: str | None) -> dict[str, str]:
    if name is None:
        return {}
    from mosaic_install.cli.given import read_text

    text = read_text(name)
    try:
        values = (
            json.loads(text)
            if text.lstrip().startswith("{")
            else load_toml(text.encode(), name, "answer")
        )
    except (ValueError, RecursionError) as error:
        raise MosaicError("answer", f"{name} is not valid JSON: {error}. Correct it.") from error
    for key, value in values.items():
        if type(value) not in (str, int, bool):
            raise MosaicError("answer", f"{name}: {key} must be text. Put its value in quotes.")
    return {key: v if isinstance(v, str) else json.dumps(v) for key, v in values.items()}
