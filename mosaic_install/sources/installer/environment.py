"""An installer's environment: enough to find its tools and its registry, and no more.

Any other variable might lead it to the user's real files, as CLAUDE_CONFIG_DIR does.
"""

import os
import re
import sys

from mosaic_install.home.files import read_file
from mosaic_install.system.folders import cache_folder
from mosaic_install.system.programs import find_program

_PASSED = re.compile(
    r"PATH|LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|USERNAME|SHELL|PATHEXT|SYSTEMROOT|COMSPEC"
    r"|SYSTEMDRIVE|WINDIR|OS|PROGRAMDATA|PROGRAMFILES.*|PROCESSOR_ARCHITECTURE"
    r"|\w+_PROXY|SSL_CERT_\w+|\w+_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_\w+|NETRC"
    r"|NPM_CONFIG_(?!PREFIX$)\w+|PIP_(?!TARGET$|PREFIX$|ROOT$)\w+"
    r"|UV_(\w*INDEX\w*|FIND_LINKS|NATIVE_TLS|OFFLINE|CONFIG_FILE)"
    r"|PYENV_\w+|ASDF_\w+|VOLTA_HOME|MISE_\w+|RUSTUP_HOME",
    re.IGNORECASE,
)
_SETTINGS = {
    "NPM_CONFIG_USERCONFIG": ("{own}/.npmrc",),
    "NPM_CONFIG_GLOBALCONFIG": ("{node}/etc/npmrc",),
    "PIP_CONFIG_FILE": (
        "{config}/pip/pip.conf",
        "{own}/Library/Application Support/pip/pip.conf",
        "{own}/.pip/pip.conf",
        "{own}/AppData/Roaming/pip/pip.ini",
    ),
    "UV_CONFIG_FILE": ("{config}/uv/uv.toml", "{own}/AppData/Roaming/uv/uv.toml"),
    "NETRC": ("{own}/.netrc",),
    "RUSTUP_HOME": ("{own}/.rustup",),
    "ASDF_DATA_DIR": ("{own}/.asdf",),
    "MISE_DATA_DIR": ("{own}/.local/share/mise",),
}
"""Where tools look for the real user, by the variable that tells them so for the scratch one."""
_CACHES = ("XDG_CACHE_HOME", "NPM_CONFIG_CACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR", "PIPX_HOME")


def environment(scratch: str, own_folder: str, folder: str) -> dict[str, str]:
    """For a run in `folder`, with `own_folder` as HOME. Both are inside `scratch`."""
    passed = {name: value for name, value in os.environ.items() if _PASSED.fullmatch(name)}
    defaults = _settings_files()
    defaults |= {name: os.path.join(cache_folder(), "tools", name.lower()) for name in _CACHES}
    given = {name.upper(): value for name, value in passed.items()}
    npmrc = (defaults | given).get("NPM_CONFIG_USERCONFIG")
    return {
        **_named_in(npmrc),
        **{name: value for name, value in defaults.items() if name not in given},
        **passed,
        **dict.fromkeys(("HOME", "USERPROFILE"), own_folder),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), os.path.join(scratch, "tmp")),
        **(_application_folders(own_folder) if sys.platform == "win32" else {}),
        "PWD": folder,
        "GIT_CEILING_DIRECTORIES": scratch,  # the cache may be inside a dotfiles repo
        "NPM_CONFIG_PREFIX": os.path.join(own_folder, ".local"),  # for `npm install --global`
        "NPM_CONFIG_UPDATE_NOTIFIER": "false",
        "DO_NOT_TRACK": "1",  # these runs are not the user's own installs
    }


def _application_folders(own_folder: str) -> dict[str, str]:
    """Where programs keep their settings on Windows."""
    folder = os.path.join(own_folder, "AppData")
    return {"APPDATA": f"{folder}\\Roaming", "LOCALAPPDATA": f"{folder}\\Local"}


def _settings_files() -> dict[str, str]:
    own = os.path.expanduser("~")
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.join(own, ".config")
    node = os.path.dirname(os.path.dirname(os.path.realpath(find_program("node") or own)))
    found = {}
    for name, places in _SETTINGS.items():
        paths = (place.format(own=own, config=config, node=node) for place in places)
        if path := next(filter(os.path.exists, paths), None):
            found[name] = path
    return found


def _named_in(npmrc: str | None) -> dict[str, str]:
    """The variables that npm's settings take tokens from."""
    text = read_file(npmrc)[0].decode(errors="replace") if npmrc and os.path.isfile(npmrc) else ""
    names = re.findall(r"\$\{(\w+)\??\}", text)
    return {name: os.environ[name] for name in names if name in os.environ}
