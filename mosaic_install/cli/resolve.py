import click

from mosaic_install.cli.open_items import every_item
from mosaic_install.cli.options import Shared, dry_run, shared, verbose
from mosaic_install.cli.writing import exit_code, show_report
from mosaic_install.results.report import RESOLVABLE, Report


@click.command("resolve")
@click.argument("path", required=False, type=click.Path(readable=False))
@click.option("--all", "everything", is_flag=True, help="Every open item.")
@click.option(
    "--kind",
    metavar="KIND",
    type=click.Choice(RESOLVABLE),
    help="Every open item of this kind, such as conflict or retired.",
)
@click.option("--mine", is_flag=True, help="Keep your side.")
@click.option("--new", is_flag=True, help="Take the release's side, and discard yours.")
@click.option("--both", is_flag=True, help="Keep both sides, where they can stand together.")
@click.option(
    "--into",
    metavar="PATH",
    type=click.Path(readable=False),
    help="Carry your edits of a file that is no longer in use into this one.",
)
@click.option("--edit", is_flag=True, help="Edit a side copy in $VISUAL or $EDITOR.")
@click.option(
    "--tool",
    metavar="CMD",
    help="Run a merge tool on the side copies $LOCAL, $BASE, $REMOTE and $MERGED.",
)
@click.option("--done", is_flag=True, help="Accept what you did by hand.")
@dry_run
@verbose
@shared
def command(
    options: Shared,
    path: str | None,
    everything: bool,
    kind: str | None,
    mine: bool,
    new: bool,
    both: bool,
    into: str | None,
    edit: bool,
    tool: str | None,
    done: bool,
    dry_run: bool,
) -> int:
    """Settle conflicts and other open items.

    At a terminal it walks through them and asks; elsewhere it lists them, unless you give a
    choice. Whichever side of a conflict you pick, the file's other changes are merged. PATH is an
    item's path, or that of the file it is about. Exits 3 while any item is open.
    """
    outright = [mine, new, both, into is not None, done]
    choices = sum([*outright, edit, tool is not None])
    if choices > 1:
        raise click.UsageError(
            "Give only one of --mine, --new, --both, --into, --edit, --tool and --done."
        )
    if path is not None and everything:
        raise click.UsageError("Give PATH or --all, not both.")
    if into is not None and path is None:
        raise click.UsageError("Say whose edits go into that file: give PATH.")
    if choices and path is None and not (everything or kind):
        raise click.UsageError("Say which items the choice is for: give PATH, --kind or --all.")
    for name, value in (("PATH", path), ("--into", into), ("--tool", tool and tool.strip())):
        if value == "":
            raise click.UsageError(f"{name} is empty.")

    mosaic = options.mosaic
    if any(outright):
        report = mosaic.resolve(
            path,
            all=everything,
            kind=kind,
            mine=mine,
            new=new,
            both=both,
            into=into,
            done=done,
            dry_run=dry_run,
        )
        return show_report(options, report)
    listing = mosaic.resolve(path, kind=kind, dry_run=dry_run)
    if not choices and not options.may_ask:
        return _list(options, listing)

    from mosaic_install.cli.resolve_editing import SideCopies
    from mosaic_install.cli.resolve_walk import Walk

    with SideCopies(tool, options.may_ask) as copies:
        walk = Walk(mosaic, copies)
        if choices:
            walk.edit_each(listing.open, named=path is not None)
        else:
            walk.ask_about_each(listing.open)
        code = show_report(options, mosaic.resolve(decisions=walk.decisions, dry_run=dry_run))
        if not dry_run:
            copies.discard(decision.dispute for decision in walk.decisions)
    return code


def _list(options: Shared, listing: Report) -> int:
    hint = "Nothing was changed. At a terminal it asks; here, add --mine, --new or --done."
    items = every_item(listing.open, options.mosaic)
    lines = [*items, "", hint] if items else ["Nothing to resolve."]
    options.show(listing, lines, urgent=listing.needs_user)
    return exit_code(listing)
