"""The names that Windows or macOS cannot give a file.

Windows refuses some. It takes others for a device, for another file or for a hidden stream of one.
"""

import re
import sys

_DEVICES = r"con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]"
_FAULTS = (
    r'(?P<character>[<>:"|?*\x01-\x1f])'
    r"|(?P<ending> |(?<=[^./\\])\.+|\.{3,})(?=/|$)"
    rf"|(?<![^/])(?P<device>(?:{_DEVICES}) *)(?=[./]|$)"
    r"|(?<![^/])(?P<short>(?:git|mosaic|backup)~\d)(?=[./]|$)"
)
_CAUSES = {
    "character": "has {!r} in its name, which Windows does not allow",
    "ending": "has a name that ends in {!r}, which Windows would drop",
    "device": "has {!r} for a name, which on Windows is a device",
    "short": "has {!r} for a name, which on Windows may be short for git's or mosaic's own folder",
}
_STAND_INS = 0xF000
"""Where in Unicode's private use area Cygwin and WSL, too, keep what a name may not hold."""
_MEANT = {_STAND_INS + code: code for code in range(1, 128) if chr(code) not in "/\\"}


def fault_on_windows(path: str) -> str | None:
    """Why Windows cannot hold a relative path, as words that follow that path."""
    found = re.search(_FAULTS, path, re.IGNORECASE)
    return found and _CAUSES[str(found.lastgroup)].format(found[0])


def fault_here(path: str) -> str | None:
    if sys.platform in ("win32", "darwin") and re.search("[\udc80-\udcff]", path):
        return "has a name that is not UTF-8, which this system does not allow"
    return fault_on_windows(path) if sys.platform == "win32" else None


def decoded(name: bytes) -> str:
    """`os.fsdecode`, which on Windows would raise for what is not UTF-8."""
    return name.decode(sys.getfilesystemencoding(), "surrogateescape")


def stored(path: str) -> str:
    """A name under which this system can keep any path of a source in the cache."""
    if sys.platform != "win32":
        return path
    return re.sub(_FAULTS, _with_stand_in, path, flags=re.IGNORECASE)


def meant(name: str) -> str:
    """The reverse of `stored`."""
    return name.translate(_MEANT) if sys.platform == "win32" and not name.isascii() else name


def _with_stand_in(found: re.Match[str]) -> str:
    return "".join(chr(_STAND_INS + ord(each)) if each.isascii() else each for each in found[0])
