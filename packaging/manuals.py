"""Write the man pages, the shell completions and the command reference from the click commands.

manuals.py share DIR    man pages and completions, laid out as under /usr/share
manuals.py reference    docs/reference/commands.md, on stdout
"""

import inspect
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import click
from click.shell_completion import get_completion_class

from mosaic_install.cli.main import GROUPS, mosaic

COMPLETIONS = {
    "bash": "bash-completion/completions/mosaic",
    "zsh": "zsh/site-functions/_mosaic",
    "fish": "fish/vendor_completions.d/mosaic.fish",
}
EVERYWHERE = ("--home DIR", "--state-dir DIR", "--json", "-q, --quiet", "-h, --help")
EXIT_CODES = (
    ("0", "Done, or nothing to do."),
    ("1", "Failed, and nothing was changed."),
    ("2", "The command line is wrong."),
    ("3", "Done, and open items need you."),
)


class Page(NamedTuple):
    name: str
    usage: str
    summary: str
    paragraphs: list[str]
    """As click has them: one that starts with a backspace keeps its lines."""
    options: list[tuple[str, str]]
    children: list["Page"]

    @property
    def file_name(self) -> str:
        return self.name.replace(" ", "-")


def read(command: click.Command, name: str, parent: click.Context | None = None) -> Page:
    context = click.Context(command, parent, name, **command.context_settings)
    children = []
    if isinstance(command, click.Group):
        named = (
            (each, command.get_command(context, each)) for each in command.list_commands(context)
        )
        children = [
            read(child, each, context) for each, child in named if child and not child.hidden
        ]
    texts = (
        inspect.cleandoc(text.partition("\f")[0])
        for text in (command.help or "", command.epilog or "")
    )
    options = (param for param in command.get_params(context) if isinstance(param, click.Option))
    return Page(
        context.command_path,
        " ".join((context.command_path, *command.collect_usage_pieces(context))),
        command.get_short_help_str(limit=200),
        [paragraph for text in texts for paragraph in text.split("\n\n") if paragraph],
        [record for option in options if (record := option.get_help_record(context))],
        children,
    )


def flatten(page: Page) -> Iterator[Page]:
    yield page
    for child in page.children:
        yield from flatten(child)


def man_page(page: Page) -> Iterator[str]:
    built = time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
    date, release = time.strftime("%Y-%m-%d", built), version("mosaic-install")
    yield f'.TH {page.file_name.upper()} 1 {date} "mosaic {release}" "User Commands"'
    yield from (".nh", ".ad l", ".SH NAME", f"{_roff(page.file_name)} \\- {_roff(page.summary)}")
    yield from (".SH SYNOPSIS", _roff(page.usage), ".SH DESCRIPTION")
    for paragraph in page.paragraphs:
        if paragraph.startswith("\b"):
            yield from (".PP", ".nf", *map(_roff, paragraph.split("\n")[1:]), ".fi")
        else:
            yield from (".PP", _roff(" ".join(paragraph.split())))
    is_top = page.name == "mosaic"
    lists = {
        "OPTIONS": page.options,
        "COMMANDS": [(f"{child.file_name}(1)", child.summary) for child in page.children],
        "EXIT STATUS": EXIT_CODES if is_top else (),
    }
    for title, rows in lists.items():
        if rows:
            yield f".SH {title}"
        for term, meaning in rows:
            yield from (".TP", f"\\fB{_roff(term)}\\fR", _roff(meaning))
    if not is_top:
        yield from (".SH SEE ALSO", ".BR mosaic (1)")


def _roff(text: str) -> str:
    for plain, escaped in (
        ("\\", "\\e"),
        ("-", "\\-"),
        ("'", "\\(aq"),
        ("`", "\\(ga"),
        ("~", "\\(ti"),
    ):
        text = text.replace(plain, escaped)
    return f"\\&{text}" if text.startswith(".") else text


def reference(top: Page) -> Iterator[str]:
    """An option that means the same in several commands is described once, and named in each."""
    pages = list(flatten(top))[1:]
    uses = Counter(option for page in pages for option in page.options)
    everywhere = [option for option in uses if option[0] in EVERYWHERE]
    shared = [option for option in uses if uses[option] > 1 and option not in everywhere]
    yield "# Commands"
    yield "<!-- Generated from the commands by `make reference`. Do not edit. -->"
    yield "\n".join(
        f"- {title}: " + ", ".join(f"[`{name}`](#mosaic-{name})" for name in names)
        for title, names in GROUPS.items()
    )
    yield "## Shared options"
    yield "Every command takes these:"
    yield _options(everywhere)
    yield "Several commands take these. Each lists its own below:"
    yield _options(shared)
    for page in pages:
        yield f"{'#' * len(page.name.split())} {page.name}"
        if not page.children and page.usage != f"{page.name} [OPTIONS]":  # or the heading says it
            yield f"```text\n{page.usage}\n```"
        for paragraph in page.paragraphs:
            if paragraph.startswith("\b"):
                yield f"```text{paragraph[1:]}\n```"
            else:
                yield _prose(paragraph)
        if own := [option for option in page.options if option not in everywhere + shared]:
            yield _options(own)
        if named := [f"`{_long_name(option[0])}`" for option in shared if option in page.options]:
            yield f"[Shared options](#shared-options): {', '.join(named)}."


def _long_name(flag: str) -> str:
    return next(word for word in flag.split() if word.startswith("--"))


def _options(options: list[tuple[str, str]]) -> str:
    rows = (f"| {_cell(f'`{flag}`')} | {_cell(text)} |" for flag, text in options)
    return "\n".join(("| option | meaning |", "|---|---|", *rows))


def _cell(text: str) -> str:
    return _prose(text).replace("|", "\\|")


def _prose(text: str) -> str:
    """Outside code spans, `<name>` would vanish as a tag and `$` could open a formula."""
    spans = text.split("`")
    spans[::2] = (span.replace("<", "\\<").replace("$", "\\$") for span in spans[::2])
    return "`".join(spans)


def write_share(top: Page, share: Path) -> None:
    files = {f"man/man1/{page.file_name}.1": "\n".join(man_page(page)) for page in flatten(top)}
    for shell, path in COMPLETIONS.items():
        completion = get_completion_class(shell)
        assert completion
        files[path] = completion(mosaic, {}, "mosaic", "_MOSAIC_COMPLETE").source()
    for path, text in files.items():
        (share / path).parent.mkdir(parents=True, exist_ok=True)
        (share / path).write_text(text.rstrip("\n") + "\n", encoding="utf-8")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["share", folder]:
            write_share(read(mosaic, "mosaic"), Path(folder))
        case ["reference"]:
            print("\n\n".join(reference(read(mosaic, "mosaic"))))
        case _:
            sys.exit(__doc__)
