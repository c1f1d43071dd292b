"""The merge check for the formats that have keys."""

from mosaic_install.merge.check.counts import Fault, miscounted
from mosaic_install.merge.check.renames import under_base_names
from mosaic_install.merge.rules import broken_rules
from mosaic_install.text.formats import Format
from mosaic_install.text.statements import Statement


def keyed_faults(texts: list[str], versions: list[list[Statement]], form: Format) -> set[Fault]:
    """The texts and their statements are the base's, mine, the release's and the result's."""
    found = miscounted(*versions, by_key=True)
    if found:
        found = miscounted(*under_base_names(*versions), by_key=True)
    return found | {Fault("ineffective", (), entry) for entry in broken_rules(texts, form)}
