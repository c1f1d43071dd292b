"""The command that previews what `status` or `list` has found to be due."""

from collections.abc import Iterator, Sequence

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.terminal import plain
from mosaic_install.results.listing import Framework
from mosaic_install.results.status import FrameworkStanding


def next_upgrade(
    frameworks: Sequence[Framework | FrameworkStanding], mosaic: Mosaic
) -> Iterator[str]:
    """A plain upgrade leaves a pinned framework where it is, so each of those has its own."""
    due = [each for each in frameworks if each.behind]
    choices = [["--dry-run"]] if any(not each.held_back for each in due) else []
    for each in (each for each in due if each.held_back):
        named = [each.name] if each.name and len(frameworks) > 1 else []
        choices.append([*named, "--ref", "latest", "--dry-run"])
    for words in choices:
        yield plain(f"Next: {mosaic.command_line('upgrade', *words)}")
