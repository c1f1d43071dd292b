import click

from mosaic_install.cli.options import Shared, dry_run, shared
from mosaic_install.cli.report import needs_you
from mosaic_install.cli.writing import exit_code, show_report
from mosaic_install.results.report import Report


@click.command("resolve")
@click.argument("path", required=False, type=click.Path(readable=False))
@click.option("--all", "everything", is_flag=True, help="Every open item.")
@click.option("--mine", is_flag=True, help="Keep your side.")
@click.option("--new", is_flag=True, help="Take the release's side, and discard yours.")
@click.option("--edit", is_flag=True, help="Edit a side copy in $VISUAL or $EDITOR.")
@click.option(
    "--tool",
    metavar="CMD",
    help="Run a merge tool on the side copies $LOCAL, $BASE, $REMOTE and $MERGED.",
)
@click.option("--done", is_flag=True, help="Accept what you did by hand.")
@dry_run
@shared
def command(
    options: Shared,
    path: str | None,
    everything: bool,
    mine: bool,
    new: bool,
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
    choices = mine + new + edit + done + (tool is not None)
    if choices > 1:
        raise click.UsageError("Give only one of --mine, --new, --edit, --tool and --done.")
    if path is not None and everything:
        raise click.UsageError("Give PATH or --all, not both.")
    if choices and path is None and not everything:
        raise click.UsageError("Say which items the choice is for: give PATH or --all.")
    if path == "" or (tool is not None and not tool.strip()):
        raise click.UsageError(f"{'PATH' if path == '' else '--tool'} is empty.")

    mosaic = options.mosaic
    if mine or new or done:
        report = mosaic.resolve(
            path, all=everything, mine=mine, new=new, done=done, dry_run=dry_run
        )
        return show_report(options, report)
    listing = mosaic.resolve(path, dry_run=dry_run)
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
    hint = "Nothing was changed. Run that at a terminal, or add --mine, --new or --done."
    lines = [*needs_you(listing.open), "", hint] if listing.open else ["Nothing to resolve."]
    options.show(listing, lines, urgent=listing.needs_user)
    return exit_code(listing)
