"""Files as people save them: encodings, byte order marks, line ends and stray spaces."""

import codecs
import io

from mosaic_install.errors import MosaicError

_MARKS = (
    (codecs.BOM_UTF8, "utf-8", "surrogateescape"),
    (codecs.BOM_UTF16_LE, "utf-16-le", "strict"),
    (codecs.BOM_UTF16_BE, "utf-16-be", "strict"),
)
_UNMARKED = (b"", "utf-8", "surrogateescape")
_SPACING = b" \t\r\n\0"
"""The bytes of spaces and line ends, in UTF-16 too."""


def decode(data: bytes) -> str | None:
    """The text with LF line ends and no BOM, or None for a binary file.

    Bytes that are not UTF-8 become surrogate escapes, so that `encode` gives them back.
    """
    text = verbatim(data)
    if text is None or "\r" not in text:
        return text
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def verbatim(data: bytes) -> str | None:
    """Like `decode`, with the line ends left as they are."""
    mark, codec, errors = _encoding(data)
    try:
        text = data[len(mark) :].decode(codec, errors)
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def encode(text: str, like: bytes = b"") -> bytes:
    """The text in the encoding, BOM and prevailing line ends of `like`."""
    sample = verbatim(like)
    if sample is None:
        like = b""
    elif "\r" in sample:
        text = text.replace("\n", line_end(sample))
    return encode_verbatim(text, like)


def encode_verbatim(text: str, like: bytes) -> bytes:
    """Like `encode`, with the line ends left as they are."""
    mark, codec, errors = _encoding(like)
    return mark + text.encode(codec, errors)


def canonical(data: bytes) -> bytes:
    """One form for all the ways to save a text. A binary file is its own form."""
    text = decode(data)
    if text is None:
        return data
    if " \n" in text or "\t\n" in text:
        text = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
    text = text.rstrip(" \t\n")
    return (text + "\n").encode("utf-8", "surrogateescape") if text else b""


def same(a: bytes, b: bytes) -> bool:
    """Whether two files differ only in how they were saved."""
    if a == b:
        return True
    in_one_encoding = _encoding(a) == _encoding(b)
    if in_one_encoding and a.translate(None, _SPACING) != b.translate(None, _SPACING):
        return False  # as most are, and this is far quicker
    return canonical(a) == canonical(b)


def adds_line_breaks(old: bytes, now: bytes) -> bool:
    """Of two files that are the `same`, whether the second has gained only meant trailing spaces.

    Two of them within a paragraph are a line break in Markdown.
    """
    before, after = ((decode(data) or "").split("\n") for data in (old, now))
    gained = [
        line == was.rstrip() + "  " and bool(line.strip() and below.strip())
        for was, line, below in zip(before, after, [*after[1:], ""], strict=False)
        if len(line) > len(was)
    ]
    return bool(gained) and all(gained)


def readable(data: bytes, name: str) -> str:
    """The text of a file that has to be understood, and not just carried along."""
    text = decode(data)
    if text is None:
        raise MosaicError(
            "encoding", f"{name} is binary, or UTF-16 without a BOM. Save it as UTF-8 text."
        )
    if line := foreign_line(text):
        raise MosaicError(
            "encoding",
            f"{name} is not UTF-8 (line {line}): it may be in a Windows code page. "
            "Save it as UTF-8.",
        )
    return text


def foreign_line(text: str) -> int:
    """The first line of decoded text that holds a byte which is not UTF-8, or 0."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return text.count("\n", 0, error.start) + 1
    return 0


def split_lines(text: str) -> list[str]:
    """The lines with their ends. Unlike in `str.splitlines`, only LF ends a line."""
    return io.StringIO(text, newline="\n").readlines()


def _encoding(data: bytes) -> tuple[bytes, str, str]:
    for entry in _MARKS:
        if data.startswith(entry[0]):
            return entry
    return _UNMARKED


def line_end(text: str) -> str:
    if "\n" not in text:
        return "\r"
    return "\r\n" if 2 * text.count("\r\n") >= text.count("\n") else "\n"
