"""The record's entries for an adopted home: each file's base, and whether it must wait."""

from collections.abc import Sequence

from mosaic_install.home.files import Blob, File
from mosaic_install.home.record import REPLACED, Entry
from mosaic_install.home.view import Home
from mosaic_install.plan.adoption.ancestry import Ancestry
from mosaic_install.plan.adoption.recognition import Recognition
from mosaic_install.plan.adoption.survey import Survey
from mosaic_install.plan.draft import Draft
from mosaic_install.release.manifest import Legacy

_MOST = 0.75
"""The share of a known text's lines that a pristine copy must have to count as that text."""


def entry_for(
    survey: Survey, path: str, vote: Recognition, trust: bool = False
) -> tuple[Entry, list[Blob]]:
    """A live file's entry. If it waits only for a choice among some bases, those come with it."""
    entry = _shipped_entry(survey, path, vote)
    if text := survey.unedited_text(path, vote):
        return entry._replace(shipped=text, base=text), []
    if path not in survey.edited:  # something that is not a file stands there
        return entry._replace(base=None), []
    file = survey.edited[path]
    expected = file.texts.get(vote.best)
    bases, complete = ([expected], True) if trust and expected else survey.bases(path, vote)
    if not file.resembles(bases[0]):
        if not (vote.sure and expected) or entry.owner in REPLACED:
            return entry._replace(base=None, guessed=True), []
        bases = [expected]
    entry = entry._replace(shipped=bases[0], base=bases[0])
    # Lifting knows every shipped text, so a choice among them cannot change what it lifts.
    latest = survey.releases[-1].get(path)
    if complete and (len(bases) == 1 or (latest and latest.rule.owner in REPLACED)):
        return entry, []
    return entry._replace(guessed=True), bases if complete else []


def _shipped_entry(survey: Survey, path: str, vote: Recognition) -> Entry:
    """A path's entry in the home's release, else in the closest that ships it, older first."""
    shipping = (n for n, files in enumerate(survey.releases) if path in files)
    closest = min(shipping, key=lambda n: (n > vote.best, abs(n - vote.best)))
    file = survey.releases[closest][path]
    return Entry(file.rule.owner, file.blob, file.blob, file.executable, closed=file.closed)


def legacy_entry(
    draft: Draft, survey: Survey, path: str, vote: Recognition, legacy: Legacy
) -> Entry:
    """An edited file may be older than a legacy stamp says, and is never newer."""
    entry, file = _shipped_entry(survey, path, vote), survey.edited[path]
    texts = [file.texts[n] for n in reversed(list(file.texts)) if n <= vote.best]
    pristine = _pristine(draft, legacy, path, file)
    nearest = min(filter(None, (*texts, pristine)), key=file.distance, default=entry.shipped)
    is_known = nearest != pristine and file.resembles(nearest)
    if is_known:
        return entry._replace(shipped=nearest, base=nearest)
    if entry.owner in REPLACED:
        draft.unexplained[path] = pristine
    elif pristine:
        return entry._replace(shipped=pristine, base=pristine)
    return entry._replace(base=None, guessed=True)


def _pristine(home: Home, legacy: Legacy, path: str, file: Ancestry) -> Blob | None:
    """The home's own copy of a file, if that comes from a release that we do not know.

    One that keeps most of a known text is that text, and what else it holds is the user's.
    """
    copy = home.read(legacy.defaults + path) if legacy.defaults else None
    if not isinstance(copy, File):
        return None
    own = Blob.of(copy.data)
    known = map(file.lines, file.texts.values())
    is_known = any(len(lines & file.lines(own)) >= _MOST * len(lines) for lines in known)
    return None if is_known else own


def is_foreign(survey: Survey, path: str, vote: Recognition) -> bool:
    """Whether a file only shares its name with one of a release that the home does not hold."""
    file = survey.edited.get(path)
    if not file or vote.gap or vote.rivals & file.texts.keys():
        return False
    return not file.resembles_any()


def deleted_entries(
    survey: Survey, present: Sequence[str], vote: Recognition, trust: bool, is_legacy: bool
) -> dict[str, Entry]:
    """The missing files that were surely installed once, whichever release the home holds."""
    expected = survey.releases[vote.best]
    missing = expected.keys() - present
    mostly_gone = 2 * len(missing) > len(expected)  # uninstalled, or never installed in full
    if not trust and (mostly_gone or (vote.older != "no" and not is_legacy)):
        return {}
    possible = [survey.releases[n] for n in vote.rivals | vote.suspects]
    return {
        path: _shipped_entry(survey, path, vote)
        for path in sorted(missing)
        if all(path in files for files in possible)
        # A legacy home may hold a release that we do not know, which never had this file.
        if not (is_legacy and expected[path].rule.owner in REPLACED)
    }
