"""Choose the reader for a data file. Each is imported only when it is needed."""

from collections.abc import Callable
from importlib import import_module

from mosaic_install.remembering import remembered
from mosaic_install.text.data.spans import Document
from mosaic_install.text.formats import MAX_KEYED_SIZE, Format


@remembered(8)  # the merge and its check read the same few texts
def read_data(text: str, form: Format) -> Document | None:
    """None if the text does not parse as `form`."""
    if len(text) > MAX_KEYED_SIZE:
        return None
    module = syntax(text, form).replace("-", "_")
    read: Callable[[str], Document] = import_module(f"{__package__}.read_{module}").read
    try:
        return read(text if text.endswith("\n") else text + "\n")
    except (ValueError, RecursionError):
        return None


def syntax(text: str, form: Format) -> str:
    """The name of the format that a text is written in."""
    if form.name != "json-or-yaml":
        return form.name
    return "json" if text.lstrip().startswith(("{", "[", "/")) else "yaml"
