"""Find edits to a settings file that reached the wrong one of two alike stanzas."""

from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.records import faults_in_prose_or_settings
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS
from mosaic_install.text.settings.reading import is_assignment


def in_other_stanzas(texts: list[str], form: Format) -> set[Fault]:
    """A stanza is no part of an address, since nothing marks its head."""
    dialect = DIALECTS[form.name]
    in_force = [
        [line for line in text.split("\n") if not line.lstrip().startswith(dialect.comment_signs)]
        for text in texts
    ]
    if all(map(is_assignment, filter(str.strip, in_force[0]))):
        return set()
    return faults_in_prose_or_settings(list(map("\n".join, in_force)))
