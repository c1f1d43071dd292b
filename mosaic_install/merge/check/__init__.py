"""The merge check: whether a result says what its two sides said, and where they said it.

It reads the four texts as statements and counts them. It knows nothing of how the result was made.
"""

from collections.abc import Sequence

from mosaic_install.merge.check.counts import both_removed_something, miscounted
from mosaic_install.merge.check.doubles import doubled_labels, doubled_lines
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.frames import in_other_blocks, under_other_introductions
from mosaic_install.merge.check.sections import Sections
from mosaic_install.merge.pieces import Piece, joined, taking
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import statements
from mosaic_install.text.statements.lines import outlined_statements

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
    ours, theirs = ("".join(taking(side, pieces)) for side in ("mine", "new"))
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
        return _markdown_faults(Sections(texts), form) or _faults_across_sections(texts)
    old, ours, theirs, merged = (statements(text, form) for text in texts)
    if old is not None and ours is not None and theirs is not None:
        if merged is None:
            return {Fault("unreadable", (), "the result")}
        if form.is_keyed:
            from mosaic_install.merge.check.keyed import keyed_faults

            return keyed_faults(texts, [old, ours, theirs, merged], form)
        return miscounted(old, ours, theirs, merged)
    found = miscounted(*map(outlined_statements, texts)) or in_other_blocks(texts)
    if ours is not None and theirs is not None:
        return found if merged is not None else found | {Fault("unreadable", (), "the result")}
    # A template parses in no version. Any other file that fails to parse was broken by an edit.
    return found if old is None else found | {Fault("unreadable", (), "a side")}


def _faults_across_sections(texts: list[str]) -> set[Fault]:
    return doubled_lines(*texts) | doubled_labels(*texts[1:]) | in_other_blocks(texts)


def _markdown_faults(sections: Sections, form: Format) -> set[Fault]:
    mixed = sections.mixed()
    if not mixed and sections.have_one_outline():
        return set()
    versions = [statements(text, form) or [] for text in sections.only(mixed)]
    found = miscounted(*versions)
    # What seems lost or removed may only be in a section that one side alone has changed.
    if found:
        only_lacks = all(fault.kind == "missing" for fault in found)
        may_be_elsewhere = only_lacks and not sections.keep_their_outline()
    else:
        may_be_elsewhere = both_removed_something(*versions[:3])
    if may_be_elsewhere and (edited := sections.edited()) != mixed:
        found = miscounted(*(statements(text, form) or [] for text in sections.only(edited)))
    for place in mixed:
        bodies = list(map("".join, sections.bodies[place]))
        found |= doubled_lines(*bodies) | under_other_introductions(bodies)
    return found
