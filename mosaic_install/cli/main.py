"""The `mosaic` command: its table of subcommands, and the one error boundary."""

import gc
import importlib
import io
import json
import re
import sys
from contextlib import suppress
from typing import Any

import click

from mosaic_install.cli.terminal import complain, say
from mosaic_install.errors import MosaicError, io_failure
from mosaic_install.system.streams import prepare_streams

GROUPS = {
    "Install and upgrade": ("init", "add", "upgrade", "remove", "uninstall"),
    "Look": ("list", "status", "diff", "history", "doctor"),
    "Settle and undo": ("resolve", "restore", "rollback", "merge-file"),
    "Instruct agents": ("compose-contract", "launch", "link", "unlink", "rules", "reasoning"),
    "Author a framework": ("framework",),
}

EXAMPLES = """\b
Examples:
  mosaic init                  install the bundled framework
  mosaic upgrade --dry-run     see what an upgrade would do
  mosaic upgrade               do it
  mosaic rollback              undo it

Every command takes --home DIR, --state-dir DIR, --json and --quiet.
"""


class Commands(click.Group):
    """Imports only the command that is run, since start-up is most of a small run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in GROUPS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"mosaic_install.cli.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            close = get_close_matches(args[0], names, n=1, cutoff=0.5)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            ctx.fail(f"No such command {args[0]!r}.{hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in GROUPS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl(
                    [(n.ljust(16), c.get_short_help_str(58)) for n, c in commands if c]
                )


@click.group(
    "mosaic",
    cls=Commands,
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="mosaic-install", prog_name="mosaic")
def mosaic() -> None:
    """Upgrade a framework's files without losing a line of your own."""


def main() -> None:
    prepare_streams()
    try:
        # On Windows, click would fill in $NAME, %NAME%, ~ and patterns in every argument.
        status: Any = mosaic.main(
            prog_name="mosaic", standalone_mode=False, windows_expand_args=False
        )
    except MosaicError as error:
        status = _fail(error)
    except click.ClickException as error:
        status = error.exit_code
        if _wants_json():
            _fail(MosaicError("usage", _without_logins(error.format_message())))
        else:
            shown = io.StringIO()
            error.show(shown)
            click.echo(_without_logins(shown.getvalue()), nl=False, err=True)
    except click.Abort:
        status = _fail(MosaicError("interrupted", "Interrupted."))
    except OSError as error:
        status = _fail(io_failure(error))
    gc.freeze()  # or Python would walk it all once more on the way out
    sys.exit(status or 0)


def _without_logins(message: str) -> str:
    """Click repeats a misplaced argument, which may be a URL with a password."""
    return re.sub(r"://[^/\s]*@", "://", message)


def _wants_json() -> bool:
    own = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    return "--json" in own


def _fail(error: MosaicError) -> int:
    if _wants_json():
        with suppress(OSError):
            say(json.dumps(error.to_json()))
    else:
        complain(f"mosaic: {error.summary}", error.details)
    return 1
