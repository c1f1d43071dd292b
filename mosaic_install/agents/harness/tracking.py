"""Whether writing the contract into a file would give git text that it does not have."""

import os
from collections.abc import Sequence

from mosaic_install.home.folders import up_to_repository


def exposed(path: str, sources: Sequence[str]) -> list[str]:
    """The sources that are not committed along with `path`, if git would commit that.

    All paths are real ones.
    """
    trail = up_to_repository(os.path.dirname(path))
    if trail is None or not sources:
        return []
    from mosaic_install.sources.git.process import ignored

    top = trail[-1]
    beside = [each for each in sources if _top(each) == top]
    left_out = ignored(top, [path, *beside])
    if left_out is None:  # git cannot say
        return list(sources)
    if path in left_out:
        return []
    return [each for each in sources if each in left_out or each not in beside]


def _top(path: str) -> str | None:
    trail = up_to_repository(os.path.dirname(path))
    return trail[-1] if trail else None
