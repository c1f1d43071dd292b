"""Lines typed over, under or into a shipped block, with no blank line to set them apart."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from mosaic_install.plan.lifting.addresses import lead_in, place
from mosaic_install.plan.lifting.wording import is_bare_list, lines_of
from mosaic_install.text.markdown import MARKER, Block

_PROSE = ("item", "paragraph")
_REACHES_PAST_ITS_LINE = rf"(?m):[*_]*$|\n{MARKER}|\n\s*\n|~~|```|<|^\s*>|\[[ xX]\]"
"""A lead-in, a nested block, or markup that may cover the lines after it."""


def set_apart(blocks: list[Block], shipped: Iterable[Block]) -> Iterator[Block]:
    """The blocks, with each run of typed lines that can stand alone as a block of its own."""
    prose = [lines_of(block) for block in shipped if block.kind in _PROSE]
    unchanged = set(map(tuple, prose))
    by_first = {lines[0]: lines for lines in prose}
    by_last = {lines[-1]: lines for lines in prose}
    for block, _, lead_ins, _ in place(blocks):
        lines = lines_of(block)
        is_introduced = lead_ins or lead_in(block) or re.search(_REACHES_PAST_ITS_LINE, block.text)
        if block.kind not in _PROSE or is_introduced or tuple(lines) in unchanged:
            yield block
            continue
        originals = filter(None, (by_first.get(lines[0]), by_last.get(lines[-1])))
        partings = (_parted(block, original) for original in originals)
        yield from next(filter(None, partings), [block])


def _parted(block: Block, original: list[str]) -> list[Block]:
    """The shipped block and each run of typed lines, or nothing if those do not stand alone."""
    lines, shipped = lines_of(block), set(original)
    if [line for line in lines if line in shipped] != original:
        return []
    runs = [list(run) for _, run in groupby(lines, shipped.__contains__)]
    if not _stand_alone(runs):
        return []
    typed, start = [], block.start
    for run in runs:
        end = start + len(run)
        if run[0] not in shipped:
            kind = block.kind if start == block.start else "paragraph"
            typed.append(block._replace(kind=kind, text="\n".join(run), start=start, end=end))
        start = end
    return [block._replace(text="\n".join(original)), *typed]


def _stand_alone(runs: list[list[str]]) -> bool:
    """Whether each run is whole sentences, or whole entries of a list without bullets."""
    lines = [line for run in runs for line in run]
    if any(not run[0][:1].strip() for run in runs[1:]):
        return False
    if len(lines) > 3 and is_bare_list(lines) and not re.search(r"[.!?]", "".join(lines)):
        return True
    return all(
        re.search(r"(?<!\.\w)[.!?]$", before[-1]) and not after[0][0].islower()
        for before, after in pairwise(runs)
    )
