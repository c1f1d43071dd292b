"""An answer that was read out of one line may hold words that the user typed beside it."""

import re
from collections.abc import Iterator

from mosaic_install.home.files import File
from mosaic_install.home.paths import is_bookkeeping, is_state
from mosaic_install.masking import spellings
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Change
from mosaic_install.text.encoding import decode


def keep_doubted_answers(draft: Draft) -> None:
    """Whatever takes such an answer out of a file parks that file first, once."""
    installs = {**draft.home.record.installs, **draft.record.installs}
    for name, install in installs.items():
        gone = {text for text, key in install.doubted.items() if _park_holders(draft, text, key)}
        if gone and name in draft.record.installs:
            left = {text: key for text, key in install.doubted.items() if text not in gone}
            draft.record = draft.record.with_install(name, install._replace(doubted=left))


def _park_holders(draft: Draft, text: str, key: str) -> bool:
    """Returns whether any file loses the text."""
    losing = list(_losing(draft, text))
    for path, before, _ in losing:
        if before and None not in draft.waivers.get(path, ()):
            from mosaic_install.plan.keeping.parking import park_copy  # most runs lose none

            reason = (
                f"The answer to {key} was read back from one line, so words of yours may be part "
                f"of it. It is no longer in {path}. This is the file as you had it: --new "
                "discards it."
            )
            park_copy(draft, path, before.data, reason)
    return bool(losing)


def _losing(draft: Draft, text: str) -> Iterator[Change]:
    """Nothing, if another file gains the text: then it has been moved, lifted or parked."""
    pattern = re.compile(spellings(text))

    def holds(file: File | None) -> bool:
        return bool(file and pattern.search(decode(file.data) or ""))

    changes = (each for each in draft.changes() if not is_bookkeeping(each.path))
    differing = [each for each in changes if holds(each.before) != holds(each.after)]
    if not any(holds(each.after) for each in differing):
        yield from (each for each in differing if not is_state(each.path))
