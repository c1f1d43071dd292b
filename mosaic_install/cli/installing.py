"""What `init`, `add` and `upgrade` share: their options, and asking a release's questions."""

from collections.abc import Callable
from typing import Any

import click

from mosaic_install.cli.options import Shared, dry_run, file_or_stdin, verbose
from mosaic_install.cli.terminal import plain
from mosaic_install.cli.writing import show_report
from mosaic_install.results.question import Question
from mosaic_install.results.report import Report

_PATH = click.Path(readable=False)
source_option = click.option(
    "--source",
    metavar="S",
    type=_PATH,
    help="A folder, archive, git URL, npm:NAME or pypi:NAME. Default: the home's last "
    "source, else the bundled framework.",
)
atomic_option = click.option(
    "--atomic", is_flag=True, help="Change nothing if the run would leave a new open item."
)
validate_option = click.option(
    "--validate",
    metavar="CMD",
    help="Change nothing unless CMD succeeds, with {staged} a scratch folder that looks as the "
    "home will.",
)
_OPTIONS = (
    click.option(
        "--ref", metavar="R", help="Pin a version, range, branch or commit, until --ref latest."
    ),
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
        "--run",
        metavar="CMD",
        help="Make each release by running its installer in a scratch home, with {version}, "
        "{source} and {home} filled in, until --run none.",
    ),
    click.option(
        "--from",
        "from_version",
        metavar="VERSION",
        help="The release or commit that the home came from, for an adoption.",
    ),
    click.option(
        "--set", "settings", metavar="KEY=VALUE", multiple=True, help="Answer a question."
    ),
    click.option("--answers", metavar="FILE", type=_PATH, help="Answers, as TOML or JSON."),
    click.option("--detect", is_flag=True, help="Look for this system's programs again."),
    dry_run,
    verbose,
    click.option("--diff", is_flag=True, help="Show each change to a file."),
    click.option(
        "--force",
        is_flag=True,
        help="Allow a downgrade, or a folder in which nothing is recognised.",
    ),
)


def install_options(function: Callable[..., int | None]) -> Callable[..., int | None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def install(
    method: Callable[..., Report],
    options: Shared,
    settings: tuple[str, ...],
    answers: str | None,
    **keywords: Any,
) -> int:
    """Call `Mosaic.init`, `add` or `upgrade`. The other options have their keywords' names."""
    for key in ("source", "ref", "signers", "manifest", "run"):
        if keywords[key] == "":
            raise click.UsageError(f"--{key} is empty. Give it a value, or leave it out.")

    def ask(question: Question) -> str:
        options.progress.wipe()
        prompt, is_hidden = plain(question.prompt), question.secret
        return str(
            click.prompt(prompt, question.default, is_hidden, show_default=not is_hidden, err=True)
        )

    report = method(
        set=dict(map(_setting, settings)),
        answers=None if answers is None else file_or_stdin(answers),
        ask=ask if options.may_ask else None,
        **keywords,
    )
    return show_report(options, report)


def _setting(typed: str) -> tuple[str, str]:
    key, equals, value = typed.partition("=")
    if not equals:
        raise click.UsageError("--set takes KEY=VALUE, and one has no =.")  # it may be a secret
    return key.strip(), value
