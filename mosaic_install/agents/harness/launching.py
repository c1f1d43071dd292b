"""`launch`: what a harness still has to be told, given what its global file tells it."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from mosaic_install.agents.contract.compose import Contract, compose, runtime_notes
from mosaic_install.agents.harness import arguments, loading, old_contracts, refreshing, runtimes
from mosaic_install.agents.harness.links import read_links
from mosaic_install.agents.harness.routes import Handover, Session, hand_over
from mosaic_install.agents.harness.runtimes import Runtime
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import digest
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Intent
from mosaic_install.system.folders import absolute, cache_folder


class LaunchPlan(NamedTuple):
    handover: Handover
    notes: list[str]
    linked: str | None = None
    """The file in which the harness finds the contract by itself."""
    stale: bool = False
    """Whether that file must be refreshed first."""


def plan_start(home: Home, name: str, args: Sequence[str], at_terminal: bool) -> LaunchPlan:
    runtime = runtimes.named(home, name)
    launcher, link_command = runtime.launch, home.command("link", name)
    if launcher and args and args[0] in launcher.no_session:
        return LaunchPlan(Handover(args), [])
    project, path = os.getcwd(), runtime.global_file()
    if moved := arguments.last(args, [runtime.folder_option] if runtime.folder_option else ()):
        path = absolute(os.path.join(moved, runtime.file))
    contract = compose(home, name, project=project)
    text = contract.text
    start = LaunchPlan(Handover(args), old_contracts.warnings(home, [runtime]))
    # Asked at most once, and only if needed, since it runs the harness.
    server_args = cache(lambda: _server_args(runtime, args, link_command))
    if not home.has(path) and server_args() is not None:
        # Not every release with a shared server falls back to another file, so count on none.
        runtime = runtime._replace(falls_back_to=())
    if linked := _linked_file(home, runtime, path, args):
        served, stale = _block_status(home, linked, name)
        start = start._replace(linked=linked, stale=stale)
        lacking = [] if name in served else [runtime_notes(home, name)]
        text = "\n".join([*lacking, *_project_parts(home, name, contract)])
        if not text:
            return start
    if launcher is None:
        raise MosaicError(
            "no-route",
            f"The framework gives {name} no launch route, so it gets only what {path} holds. "
            f"Run `{link_command}`, and start it yourself.",
        )
    if given := arguments.first_given(args, launcher.defeated_by):
        raise _defeated(runtime, given, link_command)
    if arguments.has(args, launcher.keeps_old):
        advice = f"Run `{link_command}` to give such sessions the current one."
        start.notes.append(f"A resumed session keeps the contract that it began with. {advice}")
    folder, store = os.path.dirname(path), _store(home, name)
    session = Session(runtime, text, args, project, folder, store, at_terminal, link_command)
    handover = hand_over(session, launcher)
    return start._replace(handover=handover._replace(args=[*(server_args() or ()), *handover.args]))


def plan_refresh(home: Home) -> Draft:
    return Draft(home, Intent("launch"))


def _defeated(runtime: Runtime, argument: str, link_command: str) -> MosaicError:
    advice = "" if argument in runtime.skips_file else f", or run `{link_command}`"
    return MosaicError(
        "harness-settings",
        f"With `{argument}`, {runtime.name} would not get the contract. Leave that out{advice}.",
    )


def _server_args(runtime: Runtime, args: Sequence[str], link_command: str) -> list[str] | None:
    """The arguments that keep a session out of the harness's shared server. None if it has none."""
    if runtime.shared_server is None:
        return None
    from mosaic_install.agents.harness import server

    if not server.is_shared(runtime, runtime.shared_server, link_command):
        return None
    return server.private_args(runtime.shared_server, args)


def _linked_file(home: Home, runtime: Runtime, path: str, args: Sequence[str]) -> str | None:
    files = [] if arguments.has(args, runtime.skips_file) else loading.loaded(home, runtime, path)
    holding = (f for f in files if home.has(f) and loading.page(home, f).body is not None)
    return next(map(os.path.realpath, holding), None)


def _block_status(home: Home, path: str, name: str) -> tuple[list[str], bool]:
    """The runtimes that a file's block serves, and whether any block is stale."""
    draft = Draft(home)
    if error := refreshing.refresh(draft).get(path):
        raise error
    links = refreshing.places(home, read_links(draft).links, runtimes.installed(home)).get(path)
    if not links:
        raise MosaicError(
            "foreign-link",
            f"{path} holds a contract that {home.root} does not keep current, so two laws would "
            f"load. Run `{home.command('link', name)}` to replace it, or delete the block.",
        )
    return [link.runtime for link in links], draft.read(path) != home.read(path)


def _project_parts(home: Home, name: str, contract: Contract) -> Iterator[str]:
    """The parts that come from the project, which a block for all projects cannot hold."""
    common = {size.name for size in compose(home, name).sizes}
    data, start = contract.text.encode(), 0
    for part, size in contract.sizes:
        if part not in common:
            yield "In this project, the next part takes the place of its like in the contract.\n"
            yield data[start : start + size].decode()
        start += size


def _store(home: Home, name: str) -> str:
    """One folder for each home and runtime, so that launches leave no growing pile."""
    return os.path.join(cache_folder(), "launch", digest(os.fsencode(home.root))[:8], name)
