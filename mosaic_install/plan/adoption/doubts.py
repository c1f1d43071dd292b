"""Settling what an adoption left in doubt."""

from collections.abc import Mapping, Sequence

from mosaic_install.home.edited import classify
from mosaic_install.home.files import Blob, File
from mosaic_install.home.record import Entry
from mosaic_install.plan.adoption.adopt import known_releases, release_named
from mosaic_install.plan.adoption.ancestry import Ancestry
from mosaic_install.plan.adoption.dating import with_named_commit
from mosaic_install.plan.adoption.entries import entry_for
from mosaic_install.plan.adoption.recognition import stated
from mosaic_install.plan.adoption.remnants import find_remnants, formerly_shipped, with_remnants
from mosaic_install.plan.adoption.survey import Files, Survey
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lineage.renames import heirs, texts_of
from mosaic_install.plan.merging.merges import merged, ready_to_merge
from mosaic_install.plan.standing import Standing
from mosaic_install.release.moves import Move, after_moves, stated_moves
from mosaic_install.release.release import Shipped
from mosaic_install.release.templates import as_installed
from mosaic_install.sources.source import Source
from mosaic_install.text.listing import a_few


def without_harmless_doubts(
    draft: Draft, standing: Standing, shipped: Mapping[str, Shipped]
) -> Standing:
    """Let a file go ahead when each of its possible bases gives the same result."""
    sure = {}
    for path, entry in standing.files.items():
        if not entry.guessed or path not in shipped or shipped[path].rule.owner != "seeded":
            continue
        origin = entry.lies_at or path
        bases, live = standing.possible_bases.get(origin), draft.read(origin)
        if bases and isinstance(live, File):
            guesses = (entry._replace(base=base, shipped=shipped[path].blob) for base in bases)
            results = {_merge_result(draft, path, guess, live.data) for guess in guesses}
            if len(results) == 1 and None not in results:
                sure[path] = entry._replace(base=bases[0], guessed=False)
    return standing.with_entries(sure)


def _merge_result(draft: Draft, path: str, entry: Entry, live: bytes) -> bytes | None:
    entry, mine, _ = ready_to_merge(draft, path, entry, live)
    assert entry.base
    return merged(draft, path, entry.base.read(), mine, entry.shipped.read()).data


def reconsider(draft: Draft, standing: Standing, source: Source, told: str | None) -> Standing:
    """Adopt what a recorded home's first run could not, given more to go on."""
    live, is_origin_known = _waiting(draft, standing), standing.former_paths is None
    if is_origin_known and not (live or told):
        return standing
    releases = with_named_commit(source, known_releases(source), told)
    shipped = [as_installed(release, standing.answers, draft.root) for release in releases]

    # Beside the files that wait for a base: those that no record has, and those in the way.
    # The user may have put these there since, so they are adopted only on the user's word.
    past = shipped[: release_named(releases, told, Survey({}, shipped)) + 1] if told else shipped
    remnants = find_remnants(draft, past)
    if told and not is_origin_known:
        live |= formerly_shipped(draft, _taken(standing), past) | remnants
    elif remnants and (told or not is_origin_known):
        names = a_few(sorted(remnants), 3)
        advice = "" if told else " If the home came from such a release, give --from VERSION."
        draft.notes.append(f"These files of other releases count as yours: {names}.{advice}")
    if not live:
        return standing

    renamed = _at_recorded_paths(shipped, stated_moves(draft.installed().moved), standing)
    for files, now in zip(shipped, renamed, strict=True):  # remnants lie at their old paths
        now |= {path: files[path] for path in files.keys() & remnants.keys() & live.keys()}
    survey = Survey({path: live[path] for path in live.keys() & set().union(*renamed)}, renamed)
    if told:
        vote = stated(release_named(releases, told, survey))
    else:
        vote = survey.recognise(whole_home=False)
        if len(survey.edited) > len(survey.unedited):
            vote = vote._replace(suspects=vote.suspects | {vote.best - 1})

    doubts, sure, found = {}, {}, {}
    for path in sorted((*survey.unedited, *survey.edited)):
        entry, bases = entry_for(survey, path, vote, trust=bool(told))
        if path in remnants:
            found[path], doubts[path] = entry, bases
            continue
        old = standing.files[path]
        # The files that voted before are upgraded by now, so only new evidence may settle one.
        if told or survey.unedited or _beats_guess(survey.edited[path], old.base, path, shipped):
            doubts[old.lies_at or path] = bases
            if not entry.guessed:
                sure[path] = old._replace(base=entry.base, guessed=False)
    standing = standing.with_entries(sure)._replace(possible_bases=doubts)
    if told and (sure or found):
        standing = standing._replace(former_paths=None)
    return with_remnants(draft, standing, found, shipped[vote.best], source)


def _taken(standing: Standing) -> list[str]:
    """The files that were in a shipped one's way, and so were taken for the user's own."""
    waiting = ((path, entry) for path, entry in standing.files.items() if entry.waiting)
    return [path for path, entry in waiting if not (entry.base or entry.guessed or entry.lies_at)]


def _waiting(draft: Draft, standing: Standing) -> dict[str, bytes]:
    """The live files that wait for a base, but for those that the user has brought up to date."""
    live = {}
    for path, entry in standing.files.items():
        node = draft.read(entry.lies_at or path) if entry.guessed else None
        if isinstance(node, File) and classify(entry, node) != "current":
            live[path] = node.data
    return live


def _beats_guess(file: Ancestry, guess: Blob | None, path: str, shipped: Sequence[Files]) -> bool:
    """Whether a release has a nearer text than the recorded guess, where that one was found."""
    if guess is None:
        return True
    texts = {files[path].blob for files in shipped if path in files}
    return guess in texts and min(map(file.distance, texts)) < file.distance(guess)


def _at_recorded_paths(
    releases: Sequence[Files], moves: Sequence[Move], standing: Standing
) -> list[dict[str, Shipped]]:
    """Each release's files under the paths that migrations and renames have since given them."""
    moved = [{after_moves(path, moves): file for path, file in files.items()} for files in releases]
    recorded = {path: entry.shipped for path, entry in standing.files.items()}
    renames = reversed(list(heirs([texts_of(files) for files in moved], recorded)))
    return [
        {renamed.get(path, path): file for path, file in files.items()}
        for files, renamed in zip(moved, renames, strict=True)
    ]
