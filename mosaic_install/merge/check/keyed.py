"""The merge check for the formats that have keys."""

from mosaic_install.merge.check.counts import miscounted
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.renames import under_base_names
from mosaic_install.merge.rules import broken_rules
from mosaic_install.text.data.reading import read_data
from mosaic_install.text.formats import Format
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
        from mosaic_install.merge.check.stanzas import in_other_stanzas

        found = in_other_stanzas(texts, form)
    return found | {Fault("ineffective", (), entry) for entry in broken_rules(texts, form)}


def _is_stream(text: str, form: Format) -> bool:
    document = read_data(text, form)
    return document is not None and document.is_stream
