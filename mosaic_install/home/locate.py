"""Where the home is."""

import os

from mosaic_install.errors import MosaicError
from mosaic_install.home.site import Site
from mosaic_install.system import shell
from mosaic_install.system.folders import absolute, config_folder

CUSTOMARY = "~/.config/mosaic"


def locate(option: str | None) -> str:
    """The absolute path of the home, given the value of `--home`."""
    chosen = option or os.environ.get("MOSAIC_HOME")
    if chosen:
        return absolute(chosen)
    return _default()


def locate_state(option: str | None) -> str | None:
    """The absolute path of the state folder, if there is one, given the value of `--state-dir`."""
    chosen = option or os.environ.get("MOSAIC_STATE_DIR")
    return absolute(chosen) if chosen else None


def command_line(site: Site, *words: str) -> str:
    """A command that works when it is pasted, so it names any home that it might not find."""
    root, state = site
    options = () if _is_implied(root) else ("--home", root)
    return shell.join(("mosaic", *words, *options, *(("--state-dir", state) if state else ())))


def _is_implied(root: str) -> bool:
    try:
        # The name is looked at first, since finding the default can take a slow import.
        return os.path.basename(root) == "mosaic" and root == _default() == locate(None)
    except MosaicError:  # this user has no default
        return False


def as_argument(path: str) -> str:
    """A path in the home, spelled so that a command does not take it for an option."""
    return f"./{path}" if path.startswith("-") else path


def _default() -> str:
    customary = os.path.expanduser(CUSTOMARY)
    is_there = os.path.isabs(customary) and os.path.isdir(customary)
    return os.path.abspath(customary) if is_there else config_folder()


def abbreviate(location: str) -> str:
    """A path as people write it, with `~` for their own folder."""
    own = os.path.expanduser("~").rstrip(os.sep) if os.path.isabs(location) else ""
    return "~" + location[len(own) :] if own and location.startswith(own + os.sep) else location
