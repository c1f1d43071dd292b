"""Stand-ins for what only another machine knows. They may be merged, and are never written."""

import re
from typing import Literal, get_args

from mosaic_install.home.files import Blob

Shape = Literal["word", "words", "text", "lines"]
"""All that git is told of an answer: enough to find where it ends in a file that was edited."""
SHAPES: tuple[Shape, ...] = get_args(Shape)

REMARK = r"\s+(?:[#(\[<|–—]|//|--? )|[.;!?]\s|\s\s"
"""What starts a remark that someone has typed after an answer."""

UNKNOWN = rf"mosaic_unknown_({'|'.join(SHAPES)})_(\w*?)_x_"
"""One plain word, so that it is spelled the same in every kind of file."""


def unknown_answer(key: str, shape: Shape = "word") -> str:
    return f"mosaic_unknown_{shape}_{key}_x_"


UNKNOWN_TEXT = Blob.of(unknown_answer("", "lines").encode() + b"\n")


def is_unknown(answer: str) -> bool:
    return answer.startswith("mosaic_unknown_") and answer.endswith("_x_")


def may_hold_more(answer: str) -> bool:
    """Whether it could be an answer with words beside it. Some scripts put no space between."""
    return not answer.isascii() or len(answer.split()) > 1


def shape_of(answer: str) -> Shape:
    if is_unknown(answer):
        return next((shape for shape in SHAPES if shape == answer.split("_")[2]), "word")
    if "\n" in answer:
        return "lines"
    if not re.search(r"\s", answer):
        return "word"
    return "text" if re.search(REMARK, answer) else "words"
