"""Which framework of a home a source is for."""

import posixpath

from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.sources.finding import find_origin
from mosaic_install.sources.naming import NEWCOMER, location_of, name_from, new_name, shown_names
from mosaic_install.sources.origin import Fetching, SourceOptions
from mosaic_install.sources.source import Source, open_source


def for_adding(
    home: Home, options: SourceOptions, fetching: Fetching, name: str | None
) -> tuple[str, Source]:
    """The framework that `add` means, installed or not, and its source."""
    known, source = shown_names(home), None
    chosen = _from_same_place(home, options) if name is None else known.get(name, name)
    with home.focused(NEWCOMER):
        location = find_origin(home, options).location
        if chosen is None:
            source = open_source(home, options, fetching)
            name = source.release.manifest.name or _default_name(home, location, source)
            chosen = known.get(name, name)
    if source is None or chosen in home.record.installs:
        with home.focused(chosen):
            given = options._replace(source=options.source or location)
            source = open_source(home, given if home.install else options, fetching)
    return chosen, source


def for_upgrading(home: Home, options: SourceOptions, fetching: Fetching) -> tuple[str, Source]:
    """The same for `upgrade --source`, in a home of several."""
    name, source = for_adding(home, options, fetching, None)
    if name not in home.record.installs:
        raise MosaicError(
            "another-framework",
            f"{source.release.tree.name} is none of the frameworks in {home.root}. Put the name "
            f"of the one that it upgrades ({', '.join(home.record.installs)}) after `upgrade`, or "
            f"install it beside them with `{home.command('add', *source.as_added)}`.",
        )
    return name, source


def _default_name(home: Home, location: str, source: Source) -> str:
    """A second folder of one repository goes by that folder's name."""
    name, subdir = new_name(home, location), source.portable.get("subdir")
    namesake = home.record.installs.get(shown_names(home).get(name, name))
    is_taken = namesake is not None and namesake.source.get("subdir") != subdir
    return name_from(subdir) if subdir and is_taken else name


def _from_same_place(home: Home, options: SourceOptions) -> str | None:
    """The one installed framework that came from this source, if there is one."""

    def is_from_there() -> bool:
        if options.source is None:
            return location_of(home) == "bundled"
        origin, subdir = find_origin(home, options), options.subdir
        is_same = bool(origin.recorded and location_of(home) and not origin.is_elsewhere)
        last = origin.recorded.get("subdir", ".")
        return is_same and (subdir is None or posixpath.normpath(subdir) == last)

    found = [name for name, fits in home.for_each(is_from_there).items() if fits]
    return found[0] if len(found) == 1 else None
