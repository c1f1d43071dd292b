"""The record's entries for an adopted home: each file's base, and whether it must wait."""

from collections.abc import Sequence

from mosaic_install.home.files import Blob, File
from mosaic_install.home.state import REPLACED, Entry
from mosaic_install.merge.edits import marks
from mosaic_install.merge.text import decode
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.recognition import Recognition
from mosaic_install.plan.survey import Survey
from mosaic_install.release.manifest import Legacy


def entry_for(
    survey: Survey, path: str, home: Recognition, trust: bool = False
) -> tuple[Entry, list[Blob]]:
    """A live file's entry. If it waits only for a choice among some bases, those come with it."""
    entry = _shipped_entry(survey, path, home)
    if text := survey.unedited_text(path, home):
        return entry._replace(shipped=text, base=text), []
    if path not in survey.edited:  # something that is not a file stands there
        return entry._replace(base=None), []
    file = survey.edited[path]
    expected = file.texts.get(home.best)
    bases, complete = ([expected], True) if trust and expected else survey.bases(path, home)
    if not file.resembles(bases[0]):
        if not (home.sure and expected) or entry.owner in REPLACED:
            return entry._replace(base=None, waiting="unknown-base"), []
        bases = [expected]
    entry = entry._replace(shipped=bases[0], base=bases[0])
    if complete and len(bases) == 1:
        return entry, []
    return entry._replace(waiting="unknown-base"), bases if complete else []


def _shipped_entry(survey: Survey, path: str, home: Recognition) -> Entry:
    """A path's entry in the home's release, else in the closest that ships it, older first."""
    shipping = (n for n, files in enumerate(survey.releases) if path in files)
    closest = min(shipping, key=lambda n: (n > home.best, abs(n - home.best)))
    blob, executable, rule = survey.releases[closest][path]
    return Entry(rule.owner, blob, blob, executable)


def legacy_entry(
    draft: Draft, survey: Survey, path: str, home: Recognition, legacy: Legacy
) -> Entry:
    """An edited file may be older than a legacy stamp says, and is never newer."""
    entry, file = _shipped_entry(survey, path, home), survey.edited[path]
    texts = [file.texts[n] for n in reversed(list(file.texts)) if n <= home.best]
    pristine = draft.read(legacy.defaults + path) if legacy.defaults and "/" not in path else None
    if isinstance(pristine, File):
        texts.append(Blob.of(pristine.data))
        if entry.owner in REPLACED:
            entry = entry._replace(past=tuple(sorted(marks(decode(pristine.data) or ""))))
    nearest = min(texts, key=file.distance, default=entry.shipped)
    if file.resembles(nearest):
        return entry._replace(shipped=nearest, base=nearest)
    return entry._replace(base=None, waiting="unknown-base")


def is_foreign(survey: Survey, path: str, home: Recognition) -> bool:
    """Whether a file only shares its name with one of a release that the home does not hold."""
    file = survey.edited.get(path)
    if not file or home.gap or home.rivals & file.texts.keys():
        return False
    return not any(map(file.resembles, file.texts.values()))


def deleted_entries(
    survey: Survey, present: Sequence[str], home: Recognition, trust: bool
) -> dict[str, Entry]:
    """The missing files that were surely installed once, whichever release the home holds."""
    expected = survey.releases[home.best]
    missing = expected.keys() - present
    if not trust and (home.older != "no" or 2 * len(missing) > len(expected)):
        return {}
    possible = [survey.releases[n] for n in home.rivals | home.suspects]
    return {
        path: _shipped_entry(survey, path, home)
        for path in sorted(missing)
        if all(path in files for files in possible)
    }
