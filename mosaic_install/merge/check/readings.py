"""Read the base, mine, new and the result as statements, and judge those."""

from mosaic_install.merge.check.counts import both_removed_something, miscounted
from mosaic_install.merge.check.doubles import doubled_lines
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.frames import in_other_blocks, under_other_introductions
from mosaic_install.merge.check.records import faults_in_code, faults_in_prose_or_settings
from mosaic_install.merge.check.sections import Place, Sections
from mosaic_install.text import markdown
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import statements
from mosaic_install.text.statements.lines import outlined_statements


def whole_file_faults(texts: list[str], form: Format) -> set[Fault]:
    """The faults of any file but Markdown."""
    old, ours, theirs, merged = (statements(text, form) for text in texts)
    if old is not None and ours is not None and theirs is not None:
        if merged is None:
            return {Fault("unreadable", (), "the result")}
        if form.is_keyed:
            from mosaic_install.merge.check.keyed import keyed_faults

            return keyed_faults(texts, [old, ours, theirs, merged], form)
        return miscounted(old, ours, theirs, merged) or faults_in_code(texts)
    found = miscounted(*map(outlined_statements, texts)) or in_other_blocks(texts)
    found = found or faults_in_code(texts)
    if ours is not None and theirs is not None:
        return found if merged is not None else found | {Fault("unreadable", (), "the result")}
    # A template parses in no version. Any other file that fails to parse was broken by an edit.
    return found if old is None else found | {Fault("unreadable", (), "a side")}


def section_faults(sections: Sections, mixed: set[Place], form: Format) -> set[Fault]:
    """The faults of Markdown, given the places where the result is not just one side's text."""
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
    title = sections.title()
    for place in mixed:
        bodies = list(map("".join, sections.bodies[place]))
        found |= doubled_lines(*bodies) | under_other_introductions(bodies, place == title)
        if any(map(markdown.has_fence_marks, bodies)):
            found = found or faults_in_code(list(map(_fenced_code, bodies)))
        found = found or faults_in_prose_or_settings(bodies)
    return found


def _fenced_code(text: str) -> str:
    return "\n\n".join(block.text for block in markdown.split(text) if block.kind == "fence")
