"""A fixture's own expectations: the lines it keeps, its open items and the home it ends as."""

import difflib
import os
import re
from collections.abc import Iterator

from mosaic_install.authoring.matrix.fixtures import DESCRIPTION, Fixture
from mosaic_install.authoring.matrix.shipped import Shipments, lines
from mosaic_install.authoring.matrix.trial import Trial
from mosaic_install.home.files import File, digest, read_file
from mosaic_install.home.locate import CUSTOMARY
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.release.manifest import is_reserved, is_under
from mosaic_install.system.modes import HAS_MODES
from mosaic_install.text.encoding import canonical, decode

_OPENING = "# Written by `mosaic framework matrix --update`. What is not listed is as shipped."


def keeps(trial: Trial, shipments: Shipments, fixture: Fixture) -> Iterator[str]:
    files = (file for path, file in trial.after.items() if not is_reserved(path))
    kept = {form for file in files for form in lines(file.data, shipments.steps)}
    for line in fixture.keeps:
        if not lines(line.encode(), shipments.steps).keys() <= kept:
            yield f"This line is in no live file and no open item: {line}"


def open_items(trial: Trial, fixture: Fixture) -> Iterator[str]:
    wanted = trial.open if fixture.open is None else set(fixture.open)
    for path in sorted(trial.open - wanted):
        yield f"{path} is an open item. If it should be, list it under `open` in {DESCRIPTION}."
    yield from (f"{path} should be an open item." for path in sorted(wanted - trial.open))


def recorded(fixture: Fixture) -> str | None:
    if not os.path.lexists(fixture.expected):
        return None
    text = canonical(read_file(fixture.expected)[0]).decode(errors="replace")
    return (
        text
        if HAS_MODES
        else re.sub(r"(?m)^\S.* \(mode \d+\): as shipped\n| \(mode \d+\)(?=: )", "", text)
    )


def differences(wanted: str | None, found: str) -> Iterator[str]:
    if wanted is None:
        yield "No expected home is recorded. Record it with --update."
    else:
        for line in _changed_lines(wanted, found):
            yield f"{'Expected, and not found' if line[0] == '-' else 'Not expected'}: {line[2:]}"


def describe(trial: Trial, shipments: Shipments, fixture: Fixture) -> str:
    """The home by how it differs from a fresh install, so that new wording changes little here."""
    listing = [_OPENING]
    for path in sorted({*trial.after, *shipments.current} - shipments.stamps):
        if not is_bookkeeping(path):
            listing += _entry(path, trial, shipments)
    if fixture.open is None:
        listing += (f"{path}: an open item" for path in sorted(trial.open))
    text = "\n".join(listing).replace(trial.root, CUSTOMARY)
    return canonical(text.encode(errors="backslashreplace")).decode()


def _entry(path: str, trial: Trial, shipments: Shipments) -> list[str]:
    live, shipped = trial.after.get(path), shipments.current.get(path)
    if live is None or live.link:
        return [f"{path}: a link to {live.link}" if live else f"{path}: missing"]
    usual = 0o755 if shipped and shipped.executable else 0o644
    title = path if live.mode == usual or not HAS_MODES else f"{path} (mode {live.mode:o})"
    old = trial.before.get(path, File(b"", 0))
    if shipped and live.data == shipped.blob.read():
        return [] if title == path else [f"{title}: as shipped"]
    if path in trial.before and live.data == old.data:
        return [f"{title}: untouched"]
    if live.data and (twins := sorted(p for p, f in trial.before.items() if f.data == live.data)):
        return [f"{title}: what {twins[0]} held"]
    text = decode(live.data)
    if text is None or is_under(path, shipments.manifest.private):
        return [f"{title}: has the digest {digest(live.data)}"]
    if shipped and shipped.rule.owner != "user":
        how, base = "the shipped text, but for", shipped.blob.read()
    else:
        how, base = "as it was, but for" if path in trial.before else "new", old.data
    changed = _changed_lines(decode(base) or "", text)
    return [f"{title}: {how}", *(f"    {line}" for line in changed)]


def _changed_lines(old: str, new: str) -> list[str]:
    patch = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0))[2:]
    return [f"{line[0]} {line[1:]}" for line in patch if line[0] != "@"]
