"""The merge check for the formats that have keys."""

from mosaic_install.merge.check.counts import miscounted
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.records import misplaced_edits
from mosaic_install.merge.check.renames import under_base_names
from mosaic_install.merge.rules import broken_rules
from mosaic_install.text.data.reading import read_data
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS
from mosaic_install.text.settings.reading import is_assignment
from mosaic_install.text.statements import Statement, statements


def keyed_faults(texts: list[str], versions: list[list[Statement]], form: Format) -> set[Fault]:
    """The texts and their statements are the base's, mine, the release's and the result's."""
    if form.kind == "data" and len({_is_stream(text, form) for text in texts}) > 1:
        # A lone YAML document has no address, so give it the one that it has among others.
        texts = [text if _is_stream(text, form) else f"{text}---\n" for text in texts]
        versions = [statements(text, form) or [] for text in texts]
    found = miscounted(*versions, by_key=True)
    if found:
        found = miscounted(*under_base_names(*versions), by_key=True)
    if form.has_stanzas and not found:
        found = _in_other_stanzas(texts, form)
    return found | {Fault("ineffective", (), entry) for entry in broken_rules(texts, form)}


def _in_other_stanzas(texts: list[str], form: Format) -> set[Fault]:
    """A stanza is no part of an address, since nothing marks its head."""
    dialect = DIALECTS[form.name]
    in_force = [
        [line for line in text.split("\n") if not line.lstrip().startswith(dialect.comment_signs)]
        for text in texts
    ]
    if all(map(is_assignment, filter(str.strip, in_force[0]))):
        return set()
    return misplaced_edits(list(map("\n".join, in_force)))


def _is_stream(text: str, form: Format) -> bool:
    document = read_data(text, form)
    return document is not None and document.is_stream
