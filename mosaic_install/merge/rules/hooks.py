"""A hook is a command and the tools that it runs for, however the hooks are grouped."""

from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.merge.rules.precedence import limit_comparisons
from mosaic_install.text.data.identity import identity, is_hook_group
from mosaic_install.text.data.spans import Data, fingerprint


class _Hook(NamedTuple):
    command: str
    tools: frozenset[str]


def wrong_hooks(versions: list[list[Data]]) -> Iterator[str]:
    """New hooks that would run twice, or for other tools than their side meant.

    `versions` are one event's groups in the base, mine, new and the result.
    """
    base, mine, new, result = map(_hooks, versions)
    old_commands = {hook.command for hook in base}
    for hook in (mine | new) - result:
        if hook.command not in old_commands:
            yield hook.command
    ours, theirs = (mine & result) - new - base, (new & result) - mine - base
    limit_comparisons(len(ours) * len(theirs))
    for own in ours:
        for other in theirs:
            is_for_all = "*" in own.tools | other.tools
            if own.command == other.command and (is_for_all or own.tools & other.tools):
                yield own.command


def _hooks(groups: list[Data]) -> set[_Hook]:
    found = set()
    for group in groups:
        if isinstance(group, dict) and is_hook_group(group):
            tools = frozenset(identity("", group).removeprefix("matcher=").split("|"))
            hooks = group["hooks"] if isinstance(group["hooks"], list) else []
            found |= {_Hook(identity("hooks", hook) or fingerprint(hook), tools) for hook in hooks}
    return found
