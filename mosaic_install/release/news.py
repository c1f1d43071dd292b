"""Whether a home's source offers something other than what is installed."""

from mosaic_install.home.view import Home
from mosaic_install.release.release import Release
from mosaic_install.release.templates import render


def has_news(home: Home, release: Release) -> bool:
    state = home.installed()
    if (release.version, release.manifest.data) != (state.version, state.manifest):
        return True
    offered = render(release, {**state.answers, "home": home.root})
    return offered.keys() != state.files.keys() or any(
        (state.files[path].shipped, state.files[path].executable) != (new.blob, new.executable)
        for path, new in offered.items()
    )
