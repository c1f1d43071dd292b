"""A clone reads the words of an installer's command out of files that the user may have edited."""

from collections.abc import Mapping

from mosaic_install.home.files import LocalText
from mosaic_install.home.view import Home
from mosaic_install.plan.standing import Standing
from mosaic_install.release.blanks import with_words_of
from mosaic_install.release.release import Shipped
from mosaic_install.sources.installer.secrecy import LOCAL_WORD
from mosaic_install.sources.memory import memory_path
from mosaic_install.sources.source import Source


def with_typed_words(
    home: Home, standing: Standing, shipped: Mapping[str, Shipped], source: Source
) -> Standing:
    """Give each base the words that the installer writes now, so that any others count as edits.

    That is unless the user has just changed the command, whose new words are then to arrive.
    """
    command = source.local.get("whole_run", source.portable["run"])
    has_blanks = LOCAL_WORD in home.installed().source.get("run", "")
    if not has_blanks or home.json(memory_path(home)).get("whole_run", command) != command:
        return standing
    mended = {}
    for path, entry in standing.files.items():
        base, new = entry.base, shipped[path].blob if path in shipped else None
        if isinstance(base, LocalText) and base.shareable and new and new != base:
            text = with_words_of(new.read(), command, base.read(), base.shareable.read())
            if text != base.read():
                written = LocalText.made(text, base.shareable)
                installed = written if entry.shipped == base else entry.shipped
                mended[path] = entry._replace(shipped=installed, base=written)
    return standing.with_entries(mended)
