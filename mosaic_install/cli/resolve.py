import click

from mosaic_install.cli import report
from mosaic_install.cli.options import NEEDS_USER, Shared, dry_run, shared
from mosaic_install.cli.writing import carry_out
from mosaic_install.home.reading import reading
from mosaic_install.home.view import Home
from mosaic_install.plan.resolving.answers import plan_answers, plan_listing, plan_whole
from mosaic_install.plan.resolving.choices import Whole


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
    named = None if path is None else options.in_home(path)

    if mine or new or done:
        choice: Whole = "mine" if mine else "new" if new else "done"
        return carry_out(options, lambda home: plan_whole(home, named, choice), dry_run)
    if not choices and not options.may_ask:
        return _list(options, named, dry_run)

    from mosaic_install.cli.resolve_editing import SideCopies
    from mosaic_install.cli.resolve_walk import edit_each, walk

    with SideCopies(tool, options.may_ask) as copies:
        answers = (edit_each if choices else walk)(options.root, named, copies)
        code = carry_out(options, lambda home: plan_answers(home, answers), dry_run)
        if not dry_run:
            copies.discard(answer.case for answer in answers)
    return code


def _list(options: Shared, path: str | None, dry_run: bool) -> int:
    def look(home: Home) -> int:
        plan = plan_listing(home, path)
        hint = "Nothing was changed. Run that at a terminal, or add --mine, --new or --done."
        lines = [*report.needs_you(plan.open), "", hint] if plan.open else ["Nothing to resolve."]
        loud = options._replace(quiet=options.quiet and not plan.open)
        loud.show(report.as_json(plan, dry_run, None), lines)
        return NEEDS_USER if plan.open else 0

    return reading(options.root, look)
