from collections.abc import Iterator

import click

from mosaic_install.cli.checking import show_verdict, text_argument
from mosaic_install.cli.options import Shared, file_or_stdin, shared
from mosaic_install.cli.terminal import paint, plain, wrap
from mosaic_install.results.reasoning import ReasoningFile


@click.group("reasoning")
def command() -> None:
    """Show and check reasoning frameworks."""


@command.command("list")
@shared
def list_frameworks(options: Shared) -> int:
    """Show each framework and where it comes from.

    Exits 1 if one is invalid.
    """
    found = options.mosaic.reasoning_list()
    lines = [line for file in found.frameworks for line in _listed(file)]
    return show_verdict(options, found, lines or ["No reasoning frameworks."])


@command.command("show")
@click.argument("name", metavar="[ID]", required=False)
@shared
def show(options: Shared, name: str | None) -> None:
    """Show a framework's steps. Default: the bound one."""
    framework = options.mosaic.reasoning_show(name)
    lines = [paint(plain(f"{framework.id} {framework.version}, for {framework.role}"), bold=True)]
    lines += [wrap(text) for text in (framework.path, framework.summary) if text]
    for number, step in enumerate(framework.steps, 1):
        lines += ["", wrap(f"{number}. {step.move}"), wrap(step.question, 3)]
        lines.append(wrap(f"Emits {step.emits}, and cites a {step.cites.replace('-', ' ')}.", 3))
    options.show(framework, lines)


@command.command("check")
@text_argument
@click.option("--framework", "name", metavar="ID", help="Expect this one, not the bound one.")
@shared
def check(options: Shared, file: str, name: str | None) -> int:
    """Check that an answer follows a framework's steps.

    It needs one labelled output for each step, in order, each with its citation. With no framework
    bound or named, the answer's labels decide which. Exits 1 if it falls short.
    """
    found = options.mosaic.reasoning_check(file_or_stdin(file), framework=name)
    lines = [plain(f"Framework: {found.framework or 'none identified'}")]
    lines += [wrap(problem, 2) for problem in found.problems] or ["Every step is there, and cited."]
    return show_verdict(options, found, lines)


def _listed(file: ReasoningFile) -> Iterator[str]:
    title = f"{file.id} {file.framework.version if file.framework else '(invalid)'}"
    if file.bound:
        title += " (bound)"
    yield paint(plain(title), bold=True) + plain(f"  {file.tier}: {file.path}")
    about = file.framework.summary if file.framework else file.error
    if about:
        yield wrap(about, 2)
    yield from (wrap(f"Hides {path}", 2) for path in file.hides)
