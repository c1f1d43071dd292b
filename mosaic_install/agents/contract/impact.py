"""Whether an upgrade can touch what the user built on the law. Every upgrade loads this."""

from mosaic_install.errors import MosaicError
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home


def notes(before: Home, after: Home) -> list[str]:
    """What the report must say about the user's policy, rules and reasoning framework."""
    old, new = before.install, after.install
    if new is None or "contract" not in new.manifest or (old and _ships_the_same(old, new)):
        return []
    try:
        from mosaic_install.agents.contract.layout import layout_of

        layout = layout_of(after)
        folders = [*(part.folder for part in layout.parts), layout.reasoning.get("user")]
        files = [part.path for part in layout.parts if not (part.folder or part.per_runtime)]
        if not any(after.names(folder) for folder in folders if folder) and all(
            _is_as_given(after, path) for path in filter(None, (*files, layout.rules))
        ):
            return []
        from mosaic_install.agents.contract.changes import changes

        return changes(before, after)
    except (MosaicError, OSError) as error:
        return [f"Your policy could not be checked against this release. {error}"]


def _ships_the_same(old: Install, new: Install) -> bool:
    return (
        old.manifest.get("contract") == new.manifest["contract"]
        and old.files.keys() == new.files.keys()
        and all(entry.shipped == new.files[path].shipped for path, entry in old.files.items())
    )


def _is_as_given(home: Home, path: str) -> bool:
    """Whether a file holds nothing of the user's."""
    entry = home.installed().files.get(path)
    if entry and entry.replaced:
        return True
    data = home.data(path)
    return data is None if entry is None else data == entry.shipped.read()
