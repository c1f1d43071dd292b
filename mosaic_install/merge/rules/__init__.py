"""The part of the merge check that knows formats: what a result must keep beyond its statements."""

from mosaic_install.merge.rules.number_units import changed_units
from mosaic_install.merge.rules.precedence import TooManyRules
from mosaic_install.text.formats import Format


def broken_rules(texts: list[str], form: Format) -> set[str]:
    """The settings and items that a result has wrong, given the base, mine, new and that result."""
    if form.kind == "data":
        from mosaic_install.merge.rules.data import wrong_entries
    else:
        from mosaic_install.merge.rules.settings import wrong_entries
    base, mine, _, result = texts
    try:
        return wrong_entries(texts, form) | changed_units(base, mine, result)
    except TooManyRules:
        return {"too many rules to tell which decides"}
