"""A state folder serves one home, and that home has no other. Every command checks this first."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes, reach
from mosaic_install.home.files import File, read_node
from mosaic_install.home.folders import is_within
from mosaic_install.home.paths import (
    CACHE,
    CLAIM,
    INSTALL_SUFFIX,
    JOURNAL,
    LOCAL,
    OWN_FOLDER,
    RECORD,
    is_state,
)
from mosaic_install.home.site import Site
from mosaic_install.system import shell
from mosaic_install.system.folders import own_cache

POINTER = "user.mosaic.state"
"""An attribute of the home's folder that names its state folder. It is only ever a hint."""


@contextmanager
def entered(site: Site) -> Iterator[None]:
    """Work on a site. With a state folder, root is wary of other users' links meanwhile."""
    token = own_cache.set(site.state and site.place(CACHE))
    try:
        with reach.wary(bool(site.state) and reach.is_root()):
            check(site)
            yield
    finally:
        own_cache.reset(token)


def check(site: Site) -> None:
    if site.state:
        real = _checked_place(site, site.state)
        _check_claim(real)
        if _holds_state(Site(site.root)):
            raise _in_the_home(site, site.state)
    other = _pointed_to(site.root)
    if other and not _holds_state(site) and _serves(Site(os.path.realpath(site.root), other)):
        raise _refusal(
            f"{site.root} keeps its state in {other}. Run this again with "
            f"{shell.join(('--state-dir', other))}, or set MOSAIC_STATE_DIR."
        )


def claim_for(real: Site) -> bytes:
    """Names the home twice, so that the state folder can move alone or together with it."""
    names = {"home": real.root}
    with suppress(ValueError):  # another drive
        names["from here"] = os.path.relpath(real.root, real.state)
    return json.dumps(names).encode() + b"\n"


def _checked_place(site: Site, state: str) -> Site:
    try:
        real = site.real()
    except reach.ForeignLink as link:
        raise _refusal(f"{link.filename} {link.cause}. Name the real folder.") from None
    if real.state and is_within(real.state, real.root):
        raise _refusal(
            f"The state folder {state} is inside the home, {site.root}. "
            "Name a folder outside it, or leave --state-dir out."
        )
    if probes.exists(state) and not probes.is_folder(state):
        raise _refusal(f"{state} is not a folder. Name another with --state-dir DIR.")
    if reach.is_wary() and (folder := _open_to_others(state)):
        raise _refusal(
            f"Another user can change {folder}, so root cannot trust a state folder at {state}. "
            "Name one that only root can change, such as /var/lib/mosaic/NAME, or run as that user."
        )
    return real


def _open_to_others(state: str) -> str | None:
    way = reach.way_to(os.path.join(state, LOCAL))
    folders = (state, os.path.dirname(way.real), way.real)
    exposed = (f for f in folders if probes.exists(f) and reach.is_exposed(os.path.join(f, "any")))
    return way.exposed_by or next(exposed, None)


def _homes_claimed(site: Site) -> list[str]:
    node = read_node(site.place(CLAIM), CLAIM)
    with suppress(ValueError, TypeError, AttributeError):  # a run died while it wrote this
        names = json.loads(node.data).values() if isinstance(node, File) else ()
        return [os.path.normpath(os.path.join(site.state or "", name)) for name in names]
    return []


def _check_claim(real: Site) -> None:
    homes = _homes_claimed(real)
    if homes and real.root not in homes:
        raise _refusal(
            f"{real.state} is the state folder of {homes[0]}. Give {real.root} one of its own "
            f"or, if the home has moved there, run: {shell.remove(real.place(CLAIM))}"
        )


def _holds_state(site: Site) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        if any(name.endswith(INSTALL_SUFFIX) for name in reach.listed(site.place(OWN_FOLDER))):
            return True
    return any(probes.exists(site.place(path)) for path in (RECORD, JOURNAL))


def _serves(real: Site) -> bool:
    """A state folder that this user cannot look into is taken at the pointer's word."""
    if probes.is_folder(real.state or "") and not os.access(real.place(LOCAL), os.X_OK):
        return _holds_state(real) or not os.access(real.state or "", os.X_OK)
    return _holds_state(real) and real.root in _homes_claimed(real)


def _pointed_to(root: str) -> str | None:
    if sys.platform == "linux":
        with suppress(OSError):
            found = os.fsdecode(os.getxattr(root, POINTER))
            return found if os.path.isabs(found) and "\0" not in found else None
    return None


def _in_the_home(site: Site, state: str) -> MosaicError:
    names = sorted(filter(is_state, os.listdir(site.root)))
    kept = [os.path.join(site.root, name) for name in names]
    if _holds_state(site):
        return _refusal(
            f"Both {site.root} and {state} hold a record, since a run lacked --state-dir. "
            f"To go on with the state folder's, move {', '.join(names)} out of the home."
        )
    if reach.is_wary() and reach.is_exposed(kept[0]):
        return _refusal(
            f"{site.root} holds state that another user can change, so root cannot take it over. "
            f"Settle its open items as that user, move {', '.join(names)} out of the home, then "
            "run this again to adopt the files."
        )
    move = shell.how_to_move(kept, state)
    return _refusal(
        f"{site.root} holds its own state. Leave --state-dir out or, to move it, {move}"
    )


def _refusal(message: str) -> MosaicError:
    return MosaicError("state-dir", message)
