"""Doctor's finding on the user's files that lie among the framework's guides."""

from collections.abc import Iterator

from mosaic_install.agents.contract.own_files import own_guides, own_guides_folder
from mosaic_install.agents.law.layout import layout_of
from mosaic_install.checks.doctor import Finding
from mosaic_install.home.view import Home


def findings(home: Home) -> Iterator[Finding]:
    layout = layout_of(home)
    folder = own_guides_folder(home, layout)
    if folder is None:  # the framework gives them no other place
        return
    for path in own_guides(home, layout):
        if path.startswith(f"{layout.guides}/") and path not in home.installed().retired:
            message = f"It is not the release's, so agents get it as yours. Move it to {folder}."
            yield Finding("stray", path, message, problem=False)
