"""Whether files with no manifest are a release of the installed framework, or another framework."""

from collections.abc import Mapping

from mosaic_install.home.record import Entry
from mosaic_install.release.furniture import is_furniture
from mosaic_install.release.release import Shipped
from mosaic_install.text.formats import format_of
from mosaic_install.text.similarity import line_set, share

_ALIKE = 0.5


def is_next_release(old: Mapping[str, Entry], new: Mapping[str, Shipped], says_so: bool) -> bool:
    """`says_so`: the user asked for an upgrade, so that the files' names may be enough."""
    common = old.keys() & new.keys()
    is_nested = bool(common) and common in (old.keys(), new.keys())
    if says_so and (is_nested or len(common) * 2 > len(old)):
        return True
    # Unrelated frameworks share these names, and their texts look alike too.
    telling = [p for p in sorted(common) if not (is_furniture(p) or format_of(p).is_keyed)]
    if not says_so:
        has_same_names = old.keys() == new.keys() and len(common) > 2
        return has_same_names or any(_is_alike(old[path], new[path]) for path in telling)
    if telling and len(common) * 2 == len(old):
        return True
    return any(_is_alike(old[path], new[path]) for path in telling)


def _is_alike(old: Entry, new: Shipped) -> bool:
    return share(line_set(old.shipped.read()), line_set(new.blob.read())) >= _ALIKE
