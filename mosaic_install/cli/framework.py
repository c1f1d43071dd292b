"""The commands for a framework's authors."""

import os
from typing import Any

import click

from mosaic_install.cli import matrix_report
from mosaic_install.cli.checking import show_verdict
from mosaic_install.cli.options import Shared, dry_run, file_or_stdin, shared
from mosaic_install.cli.report import UNCHANGED
from mosaic_install.cli.terminal import count, plain, wrap
from mosaic_install.system import shell

_folder = click.argument("folder", default=".", type=click.Path(readable=False))


@click.group("framework")
def command() -> None:
    """Start, check and release a framework of your own.

    Each command takes the framework's FOLDER, by default the current one. None touches a home.
    """


@command.command("new")
@_folder
@click.option("--name", metavar="NAME", help="The framework's name. Default: the folder's.")
@click.option("--version", metavar="VERSION", default="0.1.0", show_default=True, help="Its first.")
@click.option("--organisation", is_flag=True, help="Make it a company's or a team's policy.")
@dry_run
@shared
def new(
    options: Shared, folder: str, name: str | None, version: str, organisation: bool, dry_run: bool
) -> None:
    """Write a manifest for a folder of files."""
    made = options.mosaic.framework_new(
        folder, name=name, version=version, organisation=organisation, dry_run=dry_run
    )
    lines = [
        wrap(f"{'Would write' if dry_run else 'Wrote'} {_shown(made.manifest)}."),
        wrap(f"Installs: {', '.join(made.installs)}", 2),
    ]
    if made.left_out:
        lines.append(wrap(f"Left out: {', '.join(made.left_out)}", 2))
    lines.append(wrap(f"Past releases go in {made.history}/, migrations in {made.migrations}/.", 2))
    place = os.path.dirname(made.manifest)
    where = [] if place == os.getcwd() else [place]
    record = shell.join(["mosaic", "framework", "release", *where])
    task = "check its [contract]" if organisation else "choose the owners in it"
    lines += [UNCHANGED] if dry_run else [f"Next: {task}.", plain(f"Then: {record}")]
    options.show(made, lines)


@command.command("release")
@_folder
@dry_run
@shared
def release(options: Shared, folder: str, dry_run: bool) -> None:
    """Record the current release among the past ones.

    Fails when a layer's files changed and its version did not, or when this version is recorded
    already with other content.
    """
    recorded = options.mosaic.framework_release(folder, dry_run=dry_run)
    what = f"{recorded.version} in {_shown(recorded.path)} ({count(len(recorded.files), 'file')})."
    if not recorded.changed:
        lines = [wrap(f"{recorded.version} is recorded already. Nothing to do.")]
    elif dry_run:
        lines = [wrap(f"Would record {what}"), UNCHANGED]
    else:
        lines = [wrap(f"Recorded {what}"), "Next: commit it with the release."]
    options.show(recorded, lines)


@command.command("matrix")
@_folder
@click.option("--fixtures", metavar="DIR", help="The fixture homes. Default: FOLDER/fixtures.")
@click.option("--only", metavar="PATTERN", default="*", help="Run the starts that match.")
@click.option("--seed", metavar="N", default=1, help="Seed the generated edits.")
@click.option(
    "--rounds", metavar="N", default=1, type=click.IntRange(0), help="Sets of edits for each start."
)
@click.option("--update", is_flag=True, help="Record each fixture's expected home.")
@dry_run
@shared
def matrix(options: Shared, folder: str, **keywords: Any) -> int:
    """Check the upgrade from every past release and fixture home.

    Past releases are those in the manifest's history, and git's tags. It works in a scratch
    folder, through upgrade and doctor, on each home as it is and with generated edits. Exits 1
    when a check fails.
    """
    found = options.mosaic.framework_matrix(folder, **keywords)
    verb = "Would record" if found.dry_run else "Recorded"
    updates = (wrap(f"{verb} {_shown(place)}") for place in found.updated)
    return show_verdict(options, found, [*matrix_report.as_lines(found.cells), *updates])


@command.command("lint")
@_folder
@click.option(
    "--deny",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="More words that must not ship, one a line, from a file that you do not publish.",
)
@shared
def lint(options: Shared, folder: str, deny: str | None) -> int:
    """Find personal data, repeated rules and broken links.

    Exits 1 when it finds any. The manifest's [lint] table sets budgets and exceptions.
    """
    words = None if deny is None else file_or_stdin(deny)
    found = options.mosaic.framework_lint(folder, deny=words)
    lines: list[str] = []
    for finding in found.findings:
        place = _shown(os.path.normpath(os.path.join(found.folder, finding.path)))
        if finding.line:
            place += f":{finding.line}"
        lines += (plain(f"{place}: {finding.check}"), wrap(finding.message, 2))
    problems = "No problems" if found.ok else count(len(found.findings), "problem")
    lines.append(f"{problems} in {count(found.files, 'file')}.")
    return show_verdict(options, found, lines)


def _shown(place: str) -> str:
    return place.removeprefix(os.path.join(os.getcwd(), ""))
