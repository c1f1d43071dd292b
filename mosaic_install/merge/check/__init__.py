"""The merge check: whether a result says what its two sides said, and where they said it.

It reads the four texts as statements and counts them. It knows nothing of how the result was made.
"""

from collections.abc import Sequence

from mosaic_install.merge.check.doubles import doubled_labels, doubled_lines
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.lines import has_boundaries
from mosaic_install.merge.check.sections import Sections
from mosaic_install.merge.pieces import Piece, if_each_is_taken, joined
from mosaic_install.text.formats import Format

__all__ = ["Fault", "faults", "merge_faults"]


def merge_faults(
    base: str, mine: str, new: str, pieces: Sequence[Piece], form: Format
) -> set[Fault]:
    """The faults of a merge.

    Where it has conflicts, those that remain whichever side is taken. A statement in dispute that
    even its own side's choice leaves missing has been displaced, so its wrong place counts too.
    """
    if (result := joined(pieces)) is not None:
        return faults(base, mine, new, result, form)
    ours, theirs = if_each_is_taken(pieces)
    if (ours, theirs) == (mine, new):
        return set()  # nothing was merged
    if not (if_mine := faults(base, mine, new, ours, form)):
        return set()
    if_new = faults(base, mine, new, theirs, form)
    lost = {fault.text for fault in if_mine & if_new if fault.kind == "missing"}
    return (if_mine & if_new) | {
        f for f in if_mine | if_new if f.kind == "surplus" and f.text in lost
    }


def faults(base: str, mine: str, new: str, result: str, form: Format) -> set[Fault]:
    """What is wrong with `result` as the merge of the other three. Nothing, if it passes."""
    texts = [base, mine, new, result]
    if form.kind == "markdown":
        sections = Sections(texts)
        return _faults_within_sections(sections, form) or _faults_across_sections(sections, texts)
    from mosaic_install.merge.check.readings import whole_file_faults

    return whole_file_faults(texts, form)


def _faults_within_sections(sections: Sections, form: Format) -> set[Fault]:
    mixed = sections.mixed()
    if not mixed and sections.have_one_outline():
        return set()  # as in most merges, which then load no reader
    from mosaic_install.merge.check.readings import section_faults

    return section_faults(sections, mixed, form)


def _faults_across_sections(sections: Sections, texts: list[str]) -> set[Fault]:
    found = doubled_labels(*texts[1:])
    if sections.edits_may_share_a_line():
        found |= doubled_lines(*texts)
    if not has_boundaries(texts[1:]):
        return found
    from mosaic_install.merge.check.balance import unbalanced_tags
    from mosaic_install.merge.check.frames import in_other_blocks

    return found | (in_other_blocks(texts) or unbalanced_tags(texts))
