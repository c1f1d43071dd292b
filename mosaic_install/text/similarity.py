"""How alike two files are, going by their lines."""

from mosaic_install.text.encoding import decode

Lines = frozenset[bytes]


def line_set(data: bytes) -> Lines:
    """A file's lines that are not blank, however it was saved or indented."""
    text = decode(data)
    plain = data if text is None else text.encode(errors="surrogateescape")
    return frozenset(map(bytes.strip, plain.splitlines())) - {b""}


def share(one: Lines, other: Lines) -> float:
    """The share of the larger text, by size, that both have. It is how git scores a rename."""
    return size(one & other) / (max(size(one), size(other)) or 1)


def size(lines: Lines) -> int:
    return sum(map(len, lines))
