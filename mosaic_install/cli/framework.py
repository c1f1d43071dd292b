"""mosaic framework: the commands for a framework's authors."""

import os
from typing import Any, BinaryIO

import click

from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.terminal import count, plain, wrap

# Each command imports its own work, since `mosaic --help` loads this module.
_folder = click.argument("folder", default=".", type=click.Path(readable=False))
_UNCHANGED = "Nothing was changed. To do this, run it again without --dry-run."


@click.group("framework")
def command() -> None:
    """Start, check and release a framework of your own.

    Each command takes the framework's FOLDER, by default the current one. None touches a home.
    """


@command.command("new")
@_folder
@click.option("--name", metavar="NAME", help="The framework's name. Default: the folder's.")
@click.option("--version", metavar="VERSION", default="0.1.0", show_default=True, help="Its first.")
@dry_run
@shared
def new(options: Shared, folder: str, name: str | None, version: str, dry_run: bool) -> None:
    """Write a manifest for a folder of files."""
    from mosaic_install.authoring.starter import plan_starter, write_starter

    starter = plan_starter(folder, name, version)
    if not dry_run:
        write_starter(starter)
    place = os.path.join(starter.folder, "mosaic.toml")
    lines = [
        wrap(f"{'Would write' if dry_run else 'Wrote'} {_shown(place)}."),
        wrap(f"Installs: {', '.join(starter.installs)}", 2),
        *[wrap(f"Left out: {', '.join(starter.left_out)}", 2)] * bool(starter.left_out),
        wrap(f"Past releases go in {'/, migrations in '.join(starter.shelves)}/.", 2),
        _UNCHANGED if dry_run else "Next: choose the owners in it, then mosaic framework release",
    ]
    data = {"dry_run": dry_run, "manifest": place, "text": starter.manifest}
    options.show(data | {"installs": starter.installs, "left_out": starter.left_out}, lines)


@command.command("release")
@_folder
@dry_run
@shared
def release(options: Shared, folder: str, dry_run: bool) -> None:
    """Record the current release among the past ones.

    Fails when a layer's files changed and its version did not, or when this version is recorded
    already with other content.
    """
    from mosaic_install.authoring.framework import open_framework
    from mosaic_install.authoring.recording import plan_recording
    from mosaic_install.authoring.saving import save_folder

    version, place, previous, files = plan_recording(open_framework(folder))
    if files and not dry_run:
        save_folder(place, files)
    what = f"{version} in {_shown(place)} ({count(len(files), 'file')})."
    if not files:
        lines = [wrap(f"{version} is recorded already. Nothing to do.")]
    elif dry_run:
        lines = [wrap(f"Would record {what}"), _UNCHANGED]
    else:
        lines = [wrap(f"Recorded {what}"), "Next: commit it with the release."]
    data = {"dry_run": dry_run, "changed": bool(files), "version": version, "path": place}
    options.show(data | {"previous": previous, "files": sorted(files)}, lines)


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
def matrix(options: Shared, folder: str, fixtures: str | None, dry_run: bool, **given: Any) -> int:
    """Check the upgrade from every past release and fixture home.

    Past releases are those in the manifest's history, and git's tags. It works in a scratch
    folder, through upgrade and doctor, on each home as it is and with generated edits. Exits 1
    when a check fails.
    """
    from mosaic_install.authoring.framework import open_framework, with_tags
    from mosaic_install.authoring.matrix.fixtures import find_fixtures
    from mosaic_install.authoring.matrix.grid import Choices, run_matrix
    from mosaic_install.authoring.saving import save_file
    from mosaic_install.cli import matrix_report
    from mosaic_install.cli.progress import progress
    from mosaic_install.extensions import matrix_checks

    source = with_tags(open_framework(folder))
    homes = find_fixtures(source.release, fixtures)
    with progress(not options.quiet) as show:
        cells, updates = run_matrix(
            source, homes, Choices(**given), matrix_checks(source.release), show
        )
    for place, text in updates.items() if not dry_run else ():
        save_file(place, text.encode(), replace=True)
    failed = any(cell.failures for cell in cells)
    data = {"ok": not failed, "dry_run": dry_run, "version": source.release.version}
    lines = [*matrix_report.as_lines(cells)]
    lines += (wrap(f"{'Would record' if dry_run else 'Recorded'} {_shown(p)}") for p in updates)
    options._replace(quiet=options.quiet and not failed).show(
        data | {"cells": matrix_report.as_json(cells), "updated": list(updates)}, lines
    )
    return int(failed)


@command.command("lint")
@_folder
@click.option(
    "--deny",
    metavar="FILE",
    type=click.File("rb"),
    help="More words that must not ship, one a line, from a file that you do not publish.",
)
@shared
def lint(options: Shared, folder: str, deny: BinaryIO | None) -> int:
    """Find personal data, repeated rules and broken links.

    Exits 1 when it finds any. The manifest's [lint] table sets budgets and exceptions.
    """
    from mosaic_install.authoring.framework import open_framework
    from mosaic_install.authoring.lint.findings import lint
    from mosaic_install.extensions import lints
    from mosaic_install.text.encoding import readable

    words = readable(deny.read(), deny.name).split("\n") if deny else []
    source = open_framework(folder)
    findings = lint(source, list(filter(str.strip, words)), lints(source.release))
    lines: list[str] = []
    for check, path, line, message in findings:
        place = _shown(os.path.normpath(os.path.join(source.release.tree.name, path)))
        lines += (plain(f"{place}{f':{line}' if line else ''}: {check}"), wrap(message, 2))
    files = count(len(source.release.files), "file")
    lines.append(f"{count(len(findings), 'problem') if findings else 'No problems'} in {files}.")
    options._replace(quiet=options.quiet and not findings).show(
        {"ok": not findings, "findings": [finding._asdict() for finding in findings]}, lines
    )
    return int(bool(findings))


def _shown(place: str) -> str:
    return place.removeprefix(os.path.join(os.getcwd(), ""))
