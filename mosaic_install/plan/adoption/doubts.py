"""Settling the files that wait because their base is in doubt."""

from collections.abc import Mapping, Sequence

from mosaic_install.home.files import Blob, File
from mosaic_install.plan.adoption.adopt import as_installed, known_releases, place
from mosaic_install.plan.adoption.ancestry import Ancestry
from mosaic_install.plan.adoption.entries import entry_for
from mosaic_install.plan.adoption.recognition import stated
from mosaic_install.plan.adoption.survey import Files, Survey
from mosaic_install.plan.decide import matches
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.pairing import Texts, find_renames
from mosaic_install.plan.renames import texts_of
from mosaic_install.plan.standing import Standing
from mosaic_install.release.migrations import Step, migrations
from mosaic_install.release.release import Shipped
from mosaic_install.sources.source import Source


def dispel(draft: Draft, standing: Standing, shipped: Mapping[str, Shipped]) -> None:
    """Let a file go ahead when each of its plausible bases gives the same result."""
    for path, entry in standing.files.items():
        if entry.waiting != "unknown-base" or path not in shipped:
            continue
        origin, new = entry.at or path, shipped[path]
        bases, live = standing.doubts.get(origin), draft.read(origin)
        if bases and isinstance(live, File) and new.rule.owner == "seeded":
            from mosaic_install.merge.three_way import merge

            results = {merge(base.read(), live.data, new.blob.read(), path).data for base in bases}
            if len(results) == 1 and None not in results:
                standing.files[path] = entry._replace(base=bases[0], waiting=None)


def reconsider(draft: Draft, standing: Standing, source: Source, told: str | None) -> Standing:
    """Look again for the bases of a recorded home's waiting files, given more to go on."""
    live = _waiting(draft, standing)
    if not live:
        return standing
    releases = known_releases(source)
    steps = [step for migration in migrations(source.release) for step in migration.steps]
    shipped = [as_installed(draft, release, standing.answers) for release in releases]
    renamed = _at_recorded_paths([_moved(files, steps) for files in shipped], standing)
    survey = Survey({path: live[path] for path in live.keys() & set().union(*renamed)}, renamed)
    if told:
        home = stated(place(releases, told, survey))
    else:
        home = survey.recognise(whole_home=False)
        if len(survey.edited) > len(survey.unedited):
            home = home._replace(suspects=home.suspects | {home.best - 1})

    doubts = {}
    for path in (*survey.unedited, *survey.edited):
        old = standing.files[path]
        # The files that voted before are upgraded by now, so only new evidence may settle one.
        if told or survey.unedited or _beats_guess(survey.edited[path], old.base, path, shipped):
            found, doubts[old.at or path] = entry_for(survey, path, home, trust=bool(told))
            if not found.waiting:
                standing.files[path] = old._replace(base=found.base, waiting=None)
    return standing._replace(doubts=doubts)


def _waiting(draft: Draft, standing: Standing) -> dict[str, bytes]:
    """The live files that wait for a base, but for those that the user has brought up to date."""
    live = {}
    for path, entry in standing.files.items():
        node = draft.read(entry.at or path) if entry.waiting == "unknown-base" else None
        if isinstance(node, File) and not matches(entry.shipped, node.data):
            live[path] = node.data
    return live


def _beats_guess(file: Ancestry, guess: Blob | None, path: str, shipped: Sequence[Files]) -> bool:
    """Whether a release has a nearer text than the recorded guess, where that one was found."""
    if guess is None:
        return True
    texts = {files[path].blob for files in shipped if path in files}
    return guess in texts and min(map(file.distance, texts)) < file.distance(guess)


def _moved(files: Files, steps: Sequence[Step]) -> Files:
    """A release's files where the migrations put them."""
    for step in steps:
        if step.do == "move":
            files = {step.follow(path) or path: file for path, file in files.items()}
    return files


def _at_recorded_paths(releases: Sequence[Files], standing: Standing) -> list[Files]:
    """Each release's files under the paths that renames have since given them."""
    recorded = {path: entry.shipped for path, entry in standing.files.items()}
    result: list[Files] = []
    later: Texts = recorded
    destinations: dict[str, str] = {}
    for files in reversed(releases):
        texts = texts_of(files)
        step = find_renames(texts, later)
        heirs = {path: step.get(path, path) for path in files.keys() - recorded.keys()}
        chained = {path: destinations.get(heir, heir) for path, heir in heirs.items()}
        destinations = {old: new for old, new in chained.items() if new not in files}
        destinations |= find_renames(texts, recorded)
        result.append({destinations.get(path, path): file for path, file in files.items()})
        later = texts
    return result[::-1]
