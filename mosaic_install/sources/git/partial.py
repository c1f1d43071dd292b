"""Finding the files that a clone made without any still lacks."""

import os
from collections.abc import Callable, Collection, Mapping
from hashlib import sha256

from mosaic_install.sources.git.process import run


def complete_folder(
    clone: str, refs: Mapping[str, str], subdir: str, fill: Callable[[Collection[str]], None]
) -> None:
    """Fetch every text that a folder has ever held, in one call.

    That takes a walk of the whole history, so a mark says for which refs it was last done.
    """
    mark = os.path.join(clone, f"complete-{sha256(os.fsencode(subdir)).hexdigest()[:16]}")
    tips = "".join(f"{tip}\n" for tip in sorted(set(refs.values())))
    done = sha256(tips.encode()).digest()
    if os.path.isfile(mark):
        with open(mark, "rb") as stream:
            if stream.read() == done:
                return
    walk = ("rev-list", "--objects", "--missing=print", "--full-history", "--quiet", "--stdin")
    listed = run(clone, *walk, "--", f":(literal){subdir}", feed=tips)
    fill([line[1:] for line in listed.output.split() if line.startswith("?")])
    if listed.ok:
        with open(mark, "wb") as stream:
            stream.write(done)


def absent(clone: str, ids: Collection[str]) -> list[str]:
    answers = run(clone, "cat-file", "--batch-check", feed="".join(f"{each}\n" for each in ids))
    return [line.split()[0] for line in answers.output.splitlines() if line.endswith(" missing")]
