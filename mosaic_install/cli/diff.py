import click

from mosaic_install.checks.status import edited_files
from mosaic_install.cli.options import Shared, shared
from mosaic_install.cli.report import coloured_patch
from mosaic_install.home.files import File
from mosaic_install.home.reading import reading
from mosaic_install.home.view import Home
from mosaic_install.plan.diffs import of_file
from mosaic_install.plan.restore import managed


@click.command("diff")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@shared
def command(options: Shared, paths: tuple[str, ...]) -> None:
    """Show your edits to shipped files.

    Each file is compared with the shipped text that it started from. To see what a new release
    would change, run `mosaic upgrade --dry-run --diff`.
    """
    patches = reading(options.root, lambda home: _patches(home, [*map(options.in_home, paths)]))
    data = {"files": [{"path": path, "diff": patch} for path, patch in patches.items()]}
    options.show(data, (line for patch in patches.values() for line in coloured_patch(patch)))


def _patches(home: Home, paths: list[str]) -> dict[str, str]:
    install = home.installed()
    if paths:
        install = install._replace(
            files={path: install.files[path] for path in managed(install, paths)}
        )
    patches = {}
    for path, *_ in edited_files(home, install):
        entry = install.files[path]
        shipped = File((entry.base or entry.shipped).read(), 0o755 if entry.executable else 0o644)
        live = home.read(entry.at or path)
        patches[path] = of_file(entry.at or path, shipped, live if isinstance(live, File) else None)
    return patches
