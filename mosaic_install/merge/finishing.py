"""Make a text whose conflicts were picked ready to save."""

from mosaic_install.text.formats import XML, Format


def finished(picked: str, mine: str, new: str, form: Format) -> str | None:
    """The text without the commas that a pick left over. None if it cannot parse."""
    if form == XML:
        from mosaic_install.text.statements import statements

        parses = [statements(text, form) is not None for text in (picked, mine, new)]
        return None if parses == [False, True, True] else picked
    if form.kind != "data":
        return picked
    from mosaic_install.merge.keyed.document import finish

    return finish(picked, mine, new, form)
