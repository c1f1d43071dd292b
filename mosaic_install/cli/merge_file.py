"""`mosaic merge-file`: the merge on its own, for scripts and as a git merge driver."""

import os

import click

from mosaic_install.cli import options
from mosaic_install.cli.given import read_bytes
from mosaic_install.cli.terminal import count, plain
from mosaic_install.errors import MosaicError
from mosaic_install.merge.three_way import merge
from mosaic_install.text import encoding as text

# The exit codes of git merge-file, where 1 to 127 count the conflicts.
MOST_CONFLICTS = 127
FAILED = 255

EXAMPLES = """\b
Exits 0 when clean, with the number of conflicts (at most 127), or 255 on an error.
As a git merge driver:
  git config merge.mosaic.driver 'mosaic merge-file --name %P %A %O %B'
  echo '*.md merge=mosaic' >> .gitattributes
"""


@click.command("merge-file", epilog=EXAMPLES)
@click.argument("mine", type=click.Path(readable=False))
@click.argument("base", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option("--stdout", "-p", is_flag=True, help="Print the result, and leave MINE as it is.")
@click.option("--name", metavar="PATH", help="The name that gives the format. Default: MINE.")
@options.dry_run
@options.shared
def command(
    shared: options.Shared,
    mine: str,
    base: str,
    new: str,
    stdout: bool,
    name: str | None,
    dry_run: bool,
) -> int:
    """Merge the changes from BASE to NEW into MINE."""
    try:
        old, ours, theirs = map(_read, (base, mine, new))
        merged = merge(old, ours, theirs, name or mine)
        if merged.conflicts and not merged.pieces:
            raise MosaicError(
                "conflict",
                f"{name or mine} cannot be merged: it is binary, or its versions are in "
                "different encodings. Take one version, or save them all as UTF-8.",
            )
        result = merged.marked()
        if not stdout and not dry_run and result != ours:
            _replace(mine, result)
    except MosaicError as error:
        shared.show({"error": {"kind": error.kind, "message": str(error)}}, [])
        if not shared.json:
            click.echo(f"mosaic: {plain(str(error))}", err=True)
        return FAILED
    report = {
        "dry_run": dry_run,
        "path": mine,
        "closer": merged.closer,
        "conflicts": [conflict._asdict() for conflict in merged.conflicts],
    }
    if shared.json:
        shared.show(report | ({"result": text.decode(result)} if stdout else {}), [])
    elif stdout:
        click.echo(result, nl=False)
    elif merged.conflicts and not shared.quiet:
        found = count(len(merged.conflicts), "conflict")
        step = "" if dry_run else " Edit the text between the markers."
        click.echo(f"{plain(name or mine)}: {found}.{step}", err=True)
    return min(len(merged.conflicts), MOST_CONFLICTS)


def _read(path: str) -> bytes:
    try:
        return read_bytes(path)
    except OSError as error:
        raise MosaicError(
            "io", f"{path} cannot be read: {error.strerror}. Name three files: MINE BASE NEW."
        ) from error


def _replace(path: str, data: bytes) -> None:
    """Swap in the new content at once, at the far end of any symlink."""
    from mosaic_install.apply import disk

    place = os.path.realpath(path)
    if not os.path.isfile(place) or not os.access(place, os.W_OK):
        raise MosaicError("io", f"{path} is not a writable file. Use -p to print the result.")
    draft = os.path.join(os.path.dirname(place), f".mosaic-merge-{os.urandom(6).hex()}")
    try:
        disk.create(draft, [data], os.stat(place).st_mode & 0o7777, like=place)
        disk.flush([draft])
        disk.rename(draft, place)
    except OSError as error:
        raise MosaicError(
            "io", f"{path} cannot be replaced: {error.strerror}. Use -p to print the result."
        ) from error
    finally:
        disk.discard(draft)
