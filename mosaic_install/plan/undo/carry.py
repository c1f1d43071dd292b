"""Carrying the user's edit of a file over to another version of it."""

from mosaic_install.home.files import File, changes_hands
from mosaic_install.merge.three_way import merge
from mosaic_install.system.modes import OTHERS_READ
from mosaic_install.text.encoding import decode
from mosaic_install.text.formats import Format


def carry(base: File, mine: File, other: File, path: str, form: Format) -> File | None:
    """`other`, with what the user did to turn `base` into `mine`. None where the two conflict."""
    data = merge(base.data, mine.data, other.data, path, form).data
    if data is None:
        return None
    mode = other.mode if mine.mode == base.mode else mine.mode
    if mine.data != base.data:  # what they wrote gains no readers
        mode &= mine.mode | ~OTHERS_READ
    ids = other.ids if mine.ids == base.ids and changes_hands(base, other) else mine.ids
    return File(data, mode, other.link if mine.link == base.link else mine.link, ids)


def carry_by_entry(base: File, mine: File, other: File, path: str, form: Format) -> File | None:
    """For a shared file, where the user's entries stay even in a map that goes."""
    from mosaic_install.merge.joint import Joint, as_bytes

    old, live, new = (decode(file.data) or "" for file in (base, mine, other))
    joint = Joint(path, form, live, ())
    if not (joint.held(old) and joint.held(live)):
        return None
    start, end = map(as_bytes, joint.change(old, new))
    return carry(base._replace(data=start), mine, other._replace(data=end), path, form)


def lines_in(*files: File | None) -> set[str]:
    """The lines of some files, whatever their encoding, indentation and line ends."""
    texts = (decode(file.data) or file.data.decode("latin-1") for file in files if file)
    return lines_of("\n".join(texts))


def lines_of(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}
