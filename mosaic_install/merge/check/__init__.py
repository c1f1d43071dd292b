"""The merge check: whether a result says what its two sides said, and where they said it.

It reads the four texts as statements and counts them. It knows nothing of how the result was made.
"""

from collections.abc import Sequence

from mosaic_install.merge.check.counts import both_removed_something, miscounted
from mosaic_install.merge.check.doubles import doubled_lines
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.sections import Sections
from mosaic_install.merge.pieces import Piece, joined, taking
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import statements
from mosaic_install.text.statements.lines import outlined_statements

__all__ = ["Fault", "faults", "merge_faults"]


def merge_faults(
    base: str, mine: str, new: str, pieces: Sequence[Piece], form: Format
) -> set[Fault]:
    """The faults of a merge. Where it has conflicts, those that remain whichever side is taken."""
    found = faults(base, mine, new, "".join(taking("mine", pieces)), form)
    if found and joined(pieces) is None:
        found &= faults(base, mine, new, "".join(taking("new", pieces)), form)
    return found


def faults(base: str, mine: str, new: str, result: str, form: Format) -> set[Fault]:
    """What is wrong with `result` as the merge of the other three. Nothing, if it passes."""
    texts = [base, mine, new, result]
    if form.kind == "markdown":
        return _markdown_faults(Sections(texts), form)
    old, ours, theirs, merged = (statements(text, form) for text in texts)
    if old is not None and ours is not None and theirs is not None:
        if merged is None:
            return {Fault("unreadable", (), "the result")}
        if form.is_keyed:
            from mosaic_install.merge.check.keyed import keyed_faults

            return keyed_faults(texts, [old, ours, theirs, merged], form)
        return miscounted(old, ours, theirs, merged)
    found = miscounted(*map(outlined_statements, texts))
    if ours is not None and theirs is not None:
        return found if merged is not None else found | {Fault("unreadable", (), "the result")}
    # A template parses in no version. Any other file that fails to parse was broken by an edit.
    return found if old is None else found | {Fault("unreadable", (), "a side")}


def _markdown_faults(sections: Sections, form: Format) -> set[Fault]:
    mixed = sections.mixed()
    if not mixed and sections.have_one_outline():
        return set()
    versions = [statements(text, form) or [] for text in sections.only(mixed)]
    found = miscounted(*versions)
    for place in mixed:
        found |= doubled_lines(*map("".join, sections.bodies[place]))
    if found or not both_removed_something(*versions[:3]):
        return found
    # One side may only have moved it, to a section that the other side left alone.
    return miscounted(*(statements(text, form) or [] for text in sections.only(sections.edited())))
