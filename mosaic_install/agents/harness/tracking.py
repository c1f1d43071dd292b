"""Whether writing the contract into a file would give git text that it does not have."""

from collections.abc import Sequence

from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.custody import custody_of


def exposed(draft: Draft, path: str, sources: Sequence[str]) -> list[str]:
    """The sources that are not committed along with `path`, if git would commit that."""
    there = custody_of(draft, path, soon=sources) if sources else None
    if not (there and there.custodian):
        return []
    held = {each: custody_of(draft, each, soon=sources) for each in sources}
    return [
        each
        for each in sources
        if held[each].custodian != there.custodian or held[each].leaks_to(there)
    ]
