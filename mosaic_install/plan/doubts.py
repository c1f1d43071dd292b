"""Settling the files that wait because their base is in doubt."""

from collections.abc import Mapping, Sequence

from mosaic_install.home.files import File
from mosaic_install.plan.adoption import as_installed, entry_for, known_releases, place
from mosaic_install.plan.decide import matches
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.pairing import Texts, find_renames
from mosaic_install.plan.recognition import stated
from mosaic_install.plan.renames import texts_of
from mosaic_install.plan.standing import Standing
from mosaic_install.plan.survey import Files, Survey
from mosaic_install.release.migrations import Step, migrations
from mosaic_install.release.release import Shipped
from mosaic_install.release.sources import Source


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
                standing.files[path] = entry._replace(waiting=None)


def reconsider(draft: Draft, standing: Standing, source: Source, told: str | None) -> Standing:
    """Look again for the bases of a recorded home's waiting files, given more to go on."""
    releases = known_releases(source)
    chosen = place(releases, told) if told else None
    live = {}
    for path, entry in standing.files.items():
        node = draft.read(entry.at or path) if entry.waiting == "unknown-base" else None
        if isinstance(node, File) and not matches(entry.shipped, node.data):
            live[path] = node.data
    if not live:
        return standing
    steps = [step for migration in migrations(source.release) for step in migration.steps]
    rendered = [as_installed(draft, release, standing.answers) for release in releases]
    rendered = _at_recorded_paths([_moved(files, steps) for files in rendered], standing)
    survey = Survey(
        {p: data for p, data in live.items() if any(p in f for f in rendered)}, rendered
    )
    home = survey.recognise(whole_home=False) if chosen is None else stated(chosen)
    if not told and len(survey.edited) > len(survey.unedited):
        home = home._replace(suspects=home.suspects | {home.best - 1})

    doubts = {}
    for path in (*survey.unedited, *survey.edited):
        old = standing.files[path]
        found, bases = entry_for(survey, path, home, trust=bool(told))
        # The files that voted before are upgraded by now, so only new evidence may settle one.
        is_news = told or survey.unedited or not _was_considered(survey, path, standing)
        if is_news and (bases or (found.base and not found.waiting)):
            standing.files[path] = old._replace(base=found.base, waiting=found.waiting)
            doubts[old.at or path] = bases
    return standing._replace(doubts=doubts)


def _was_considered(survey: Survey, path: str, standing: Standing) -> bool:
    """Whether no known text is nearer to a file than the guess that the record holds."""
    file, guess = survey.edited[path], standing.files[path].base
    return guess is not None and min(map(file.distance, file.texts.values())) >= file.distance(
        guess
    )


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
