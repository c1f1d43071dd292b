"""The user's own folders. Some users have none, as in `docker run --user 1234`."""

import os
import sys
from contextvars import ContextVar

from mosaic_install.errors import MosaicError

own_cache: ContextVar[str | None] = ContextVar("cache", default=None)
"""Takes the place of the user's cache, while the home at hand has a state folder."""


def absolute(typed: str) -> str:
    """A path that may start with `~`. With no folder for that, it is not taken for a name."""
    path = os.path.expanduser(typed)
    if path.replace(os.sep, "/").partition("/")[0] == "~":
        variable = "USERPROFILE" if sys.platform == "win32" else "HOME"
        raise MosaicError(
            "no-user-folder",
            f"There is no telling where {typed} is, since this user has no folder of their own. "
            f"Set {variable} to one, then run this again.",
        )
    return os.path.abspath(path)


def names_users_folder(text: str) -> bool:
    """Whether a URL or a word of a command leads into this user's folder, and so names them."""
    user = os.path.expanduser("~").replace(os.sep, "/").rstrip("/")
    return len(user) > 1 and f"{user}/" in text.replace(os.sep, "/") + "/"


def cache_folder() -> str:
    return own_cache.get() or _folder("XDG_CACHE_HOME", "~/.cache")


def approvals_folder() -> str:
    """It is never in a state folder, which can come from another machine."""
    return os.path.join(_folder("XDG_STATE_HOME", "~/.local/state"), "approved")


def config_folder() -> str:
    if sys.platform == "win32":
        from platformdirs import user_config_dir

        return user_config_dir("mosaic", appauthor=False)
    return _folder("XDG_CONFIG_HOME", "~/.config")  # on macOS too, where dotfiles live


def _folder(variable: str, usual: str) -> str:
    """The same on every system. Windows' own places for a cache and state lie inside the home."""
    given = os.environ.get(variable, "")
    return os.path.abspath(
        os.path.join(given if os.path.isabs(given) else absolute(usual), "mosaic")
    )
