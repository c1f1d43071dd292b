"""Refusing what is more likely a slip than a wish. `--force` overrides all but the last."""

import os
from collections.abc import Mapping

from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.plan.migration.layers import Stamps
from mosaic_install.plan.model import Intent
from mosaic_install.plan.standing import Standing
from mosaic_install.release.manifest import is_under
from mosaic_install.release.release import Release, version_key
from mosaic_install.sources.origin import LOCAL_SOURCE
from mosaic_install.sources.source import Source

_FORCE = "or give --force if you mean it."


def refuse_wrong_source(home: Home, release: Release) -> None:
    where = release.tree.name
    if not release.files:
        raise MosaicError(
            "empty-source", f"{where} holds no files to install. Check --source, {_FORCE}"
        )
    installed, offered = home.install and home.install.name, release.manifest.name
    if installed and installed != offered:
        raise _another(
            home, f"{installed}, and {where} is {offered or 'a folder with no manifest'}"
        )


def refuse_unrelated(home: Home, source: Source, standing: Standing) -> None:
    """Nameless files from another place are another framework's when none of them carries over."""
    if not home.install or home.install.name or not standing.files:
        return
    last = home.json(LOCAL_SOURCE)
    elsewhere = any(source.local.get(key) != last.get(key) for key in ("path", "url"))
    if elsewhere and standing.files.keys().isdisjoint(source.release.files):
        raise _another(home, f"none of the files of {source.release.tree.name}")


def refuse_unrecognised(home: Home, intent: Intent) -> None:
    """A first install may share a folder with other files, but not the user's own top folder."""
    if intent.may_start:
        if os.path.realpath(home.root) == os.path.realpath(os.path.expanduser("~")):
            raise MosaicError(
                "unrecognised", f"{home.root} is your own top folder. Check --home, {_FORCE}"
            )
    elif not os.path.isdir(home.root):
        raise MosaicError(
            "no-home",
            f"There is no home at {home.root}. Run `mosaic init` to install one, or check --home.",
        )
    else:
        raise MosaicError(
            "unrecognised",
            f"Nothing in {home.root} is a file of this framework. Check --home, "
            f"run `mosaic init` to install there, {_FORCE}",
        )


def refuse_downgrade(home: Home, release: Release, standing: Standing, stamps: Stamps) -> None:
    pairs = [
        (f"{layer.name} {stamps[layer.name]}", f"{layer.name} {layer.version}")
        for layer in release.manifest.layers
        if (stamps[layer.name] or 0) > layer.version
    ]
    old, new = standing.version, release.version
    if old and new and old != new and (1,) < version_key(new) < version_key(old):
        pairs.insert(0, (f"release {old}", f"release {new}"))
    if pairs:
        raise MosaicError(
            "downgrade",
            f"{home.root} is at {pairs[0][0]}, and this would install the older {pairs[0][1]}. "
            f"Name a newer release, go back with `mosaic rollback`, {_FORCE}",
        )


def refuse_private_claims(home: Home, shipped: Mapping[str, object]) -> None:
    """What the installed release calls private stays so, whatever the new one says."""
    for path in shipped if home.private else ():
        if is_under(path, home.private):
            raise MosaicError(
                "manifest",
                f"The release ships {path}, which is private in this home. "
                "Ask its author to move it.",
            )


def _another(home: Home, holds: str) -> MosaicError:
    return MosaicError(
        "another-framework", f"{home.root} holds {holds}. Check --source and --home, {_FORCE}"
    )
