"""`link` and `unlink`. Unlike other commands, they stop at a block that cannot be written."""

import os
import re
from contextlib import suppress

from mosaic_install.agents.contract.compose import compose
from mosaic_install.agents.harness import block, loading, old_contracts, runtimes
from mosaic_install.agents.harness.escaping import escape
from mosaic_install.agents.harness.links import Link, WrittenBlock, read_links, write_links
from mosaic_install.agents.harness.refreshing import Refreshed, Uncomposable, refresh
from mosaic_install.agents.harness.runtimes import Runtime
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Intent


def link(home: Home, name: str, allow_tracked: bool = False) -> Draft:
    runtime = runtimes.named(home, name)
    path = runtime.global_file()
    draft, found = Refreshed(home, Intent("link", is_errand=True)), read_links(home)
    if not any(_is_at(each, name, path) for each in found.links):
        fallbacks = () if home.has(path) else loading.fallbacks(runtime, path)
        found.links.append(Link(name, path, _only_import(home, runtime, path), fallbacks))
    for index, each in enumerate(found.links):
        if allow_tracked and _is_at(each, name, path):
            found.links[index] = each._replace(allow_tracked=True)
    write_links(draft, found)
    for error in refresh(draft).values():
        raise error
    if why := why_unread(home, name) or loading.why_garbled(home, runtime, path):
        draft.notes.append(why)
    draft.notes += old_contracts.warnings(home, [runtime])
    return draft


def unlink(home: Home, name: str) -> Draft:
    """Unlinks the file that the harness reads now or, if that is not linked, its other files."""
    runtime = runtimes.named(home, name)
    path = runtime.global_file()
    draft, found = Draft(home, Intent("unlink", is_errand=True)), read_links(home)
    going = [each for each in found.links if _is_at(each, name, path)]
    going = going or [each for each in found.links if each.runtime == name]
    staying = [each for each in found.links if each not in going]
    real = os.path.realpath(path)
    if real not in found.blocks and home.has(path) and loading.page(home, path).body is not None:
        found.blocks[real] = WrittenBlock(_likely_body(home, runtime))  # it came with the dotfiles
    for other in staying:
        if any(os.path.realpath(other.path) == os.path.realpath(each.path) for each in going):
            draft.notes.append(f"{other.runtime} is linked to the same file, so the block stays.")
    write_links(draft, found._replace(links=staying))
    for error in refresh(draft).values():
        if not isinstance(error, Uncomposable):
            raise error
    return draft


def why_unread(home: Home, name: str) -> str | None:
    runtime = runtimes.named(home, name)
    return loading.why_unread(home, runtime, runtime.global_file())


def _is_at(link: Link, name: str, path: str) -> bool:
    return link.runtime == name and os.path.realpath(link.path) == os.path.realpath(path)


def _only_import(home: Home, runtime: Runtime, path: str) -> str | None:
    """The other harness's file, for a user who keeps one file and has this one import it."""
    imported = loading.imported(home, runtime, path)
    if imported and re.fullmatch(loading.IMPORT, loading.page(home, path).own_text.strip()):
        real = os.path.realpath(imported[0])
        others = runtimes.installed(home).values()
        if any(real == os.path.realpath(other.global_file()) for other in others):
            return real
    return None


def _likely_body(home: Home, runtime: Runtime) -> str:
    """What mosaic would write in a block that it has no record of, to tell typed lines by."""
    with suppress(MosaicError):
        return block.as_body(escape(compose(home, runtime.name).text, runtime.rewrites))
    return ""
