"""A harness whose sessions run in a shared server, which never sees what a launch hands over."""

import re
from collections.abc import Sequence

from mosaic_install.agents.harness import arguments
from mosaic_install.agents.harness.runtimes import Runtime, SharedServer
from mosaic_install.agents.harness.starting import find_harness
from mosaic_install.errors import MosaicError
from mosaic_install.sources.programs import last_words, run_program


def is_shared(runtime: Runtime, server: SharedServer, link_command: str) -> bool:
    """Asks the program, since its releases with and without the server have one name."""
    ended = run_program([find_harness(runtime.name), "--version"], lambda: None)
    version = re.search(r"(\d+)\.\d+", ended.output)
    if ended.failure or not version:
        raise MosaicError(
            "harness-version",
            f"How {runtime.name} takes the contract depends on its version, and `{runtime.name} "
            f"--version` {ended.failure or 'gave none'}. It said: "
            f"{last_words(ended.output + ended.errors, 2)}. Repair it, or run `{link_command}`.",
        )
    return int(version[1]) >= server.since


def private_args(server: SharedServer, args: Sequence[str]) -> list[str]:
    """What to put before the user's arguments, for the session to have a server of its own."""
    is_private = arguments.first_given(args, [server.private_option, *server.always_private])
    return [] if is_private else [server.private_option]
