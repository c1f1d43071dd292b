"""Where the home is."""

import os
import shlex
import sys

from mosaic_install.home.site import Site

CUSTOMARY = "~/.config/mosaic"


def locate(option: str | None) -> str:
    """The absolute path of the home, given the value of `--home`."""
    chosen = option or os.environ.get("MOSAIC_HOME")
    if chosen:
        return os.path.abspath(os.path.expanduser(chosen))
    return _default()


def locate_state(option: str | None) -> str | None:
    """The absolute path of the state folder, if there is one, given the value of `--state-dir`."""
    chosen = option or os.environ.get("MOSAIC_STATE_DIR")
    return os.path.abspath(os.path.expanduser(chosen)) if chosen else None


def command_line(site: Site, *words: str) -> str:
    """A command that works when it is pasted, so it names any home that it might not find."""
    root, state = site
    # The name is looked at first, since finding the default can take a slow import.
    is_implied = os.path.basename(root) == "mosaic" and root == _default() == locate(None)
    options = () if is_implied else ("--home", root)
    return shlex.join(("mosaic", *words, *options, *(("--state-dir", state) if state else ())))


def as_argument(path: str) -> str:
    """A path in the home, spelled so that a command does not take it for an option."""
    return f"./{path}" if path.startswith("-") else path


def _default() -> str:
    customary = os.path.expanduser(CUSTOMARY)
    if os.path.isdir(customary):
        return customary
    if sys.platform == "win32":
        from platformdirs.windows import Windows as Folders
    else:
        from platformdirs.unix import Unix as Folders  # on macOS too, where dotfiles live
    return Folders("mosaic", appauthor=False).user_config_dir


def abbreviate(location: str) -> str:
    """A path as people write it, with `~` for their own folder."""
    own = os.path.expanduser("~").rstrip(os.sep)
    return "~" + location[len(own) :] if own and location.startswith(own + os.sep) else location
