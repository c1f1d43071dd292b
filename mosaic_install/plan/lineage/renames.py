"""Following a file from release to release by its text, where no migration states its move."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from mosaic_install.home.edited import classify
from mosaic_install.home.files import Blob
from mosaic_install.home.items import parked
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lineage.pairing import Texts, find_renames, is_rewritten, unique
from mosaic_install.plan.standing import Standing
from mosaic_install.release.release import Release, Shipped


def heirs(releases: Sequence[Texts], latest: Texts) -> Iterator[dict[str, str]]:
    """For each release, newest first: the path in `latest` of each file that was renamed since.

    It goes release by release, since many small changes can leave no likeness.
    """
    later, renamed = latest, dict[str, str]()
    for texts in reversed(releases):
        step = find_renames(texts, later)
        successors = {path: step.get(path, path) for path in texts.keys() - latest.keys()}
        chained = {path: renamed.get(then, then) for path, then in successors.items()}
        renamed = {old: new for old, new in chained.items() if new not in texts}
        if later is not latest:
            renamed |= find_renames(texts, latest)
        yield renamed
        later = texts


def follow_renames(
    draft: Draft,
    standing: Standing,
    shipped: Texts,
    past: Callable[[], Sequence[Release]],
) -> Standing:
    """Head each file for its new path, where no migration states the rename."""
    files = standing.files
    if awaited := {path for path, entry in files.items() if not entry.base and entry.is_awaited}:
        files = {path: entry for path, entry in files.items() if path not in awaited}
        standing = standing._replace(files=files)
    vacant = shipped.keys() - files.keys()
    # A file like none that was shipped may be anyone's, so a mere likeness never moves it.
    dropped = {
        path
        for path in files.keys() - shipped.keys() - standing.successors.keys()
        if files[path].base or not files[path].guessed
    }
    renames = {}
    if dropped and vacant:
        old = {path: e.shipped for path, e in files.items() if path in shipped or path in dropped}
        renames = find_renames(old, shipped)
        if touched := {p for p in dropped - renames.keys() if _is_touched(draft, standing, p)}:
            releases = [texts_of(release.files) for release in past()]
            renames |= _traced(touched, releases, shipped, vacant - set(renames.values()))
    renames |= _follow_reused_names(draft, standing, shipped, vacant - set(renames.values()))
    ousted = {
        path: files[path] for path in renames.values() if path in files and path not in renames
    }
    return standing.renamed(renames)._replace(ousted=ousted) if renames else standing


def texts_of(files: Mapping[str, Shipped]) -> dict[str, Blob]:
    return {path: file.blob for path, file in files.items()}


def _is_touched(draft: Draft, standing: Standing, path: str) -> bool:
    """Whether the user edited or deleted a file. If not, following it changes nothing."""
    entry = standing.files[path]
    return classify(entry, draft.read(entry.lies_at or path)) not in ("current", "pristine")


def _traced(
    paths: set[str], releases: Sequence[Texts], latest: Texts, vacant: set[str]
) -> dict[str, str]:
    """Follow files from the last release that shipped each."""
    found: dict[str, str] = {}
    wanted = {path for path in paths if any(path in texts for texts in releases)}
    trails = heirs(releases, latest)
    for texts in reversed(releases):
        if not wanted:
            break
        renamed = next(trails)
        found |= {path: renamed[path] for path in wanted & renamed.keys()}
        wanted -= texts.keys()
    return {origin: path for path, origin in unique(found).items() if path in vacant}


def _follow_reused_names(
    draft: Draft, standing: Standing, shipped: Texts, vacant: set[str]
) -> dict[str, str]:
    """Edits belong to a text, so they follow it when the release gives its name to another.

    Returns the renames of edited files. An unedited file stays, and only its parked copy follows.
    """
    changed = {
        path: entry
        for path, entry in standing.files.items()
        if path in shipped and entry.shipped != shipped[path] and entry.base
        if entry.owner != "user"
    }
    edited = {
        path
        for path, entry in changed.items()
        if classify(entry, draft.read(entry.lies_at or path), draft.digest) == "edited"
    }
    places = {path: entry.lies_at or path for path, entry in changed.items()}
    with_copy = {note.about for note in parked(draft.home).values()}
    only_parked = {path for path in changed.keys() - edited if places[path] in with_copy}
    if not any(is_rewritten(changed[p].shipped, shipped[p]) for p in edited | only_parked):
        return {}
    rewritten = {p for p, entry in changed.items() if is_rewritten(entry.shipped, shipped[p])}
    old = {path: entry.shipped for path, entry in standing.files.items() if path in shipped}
    new = {path: text for path, text in shipped.items() if path in old or path in vacant}
    found = find_renames(old, new, rewritten)
    if moves := {places[origin]: found[origin] for origin in only_parked & found.keys()}:
        from mosaic_install.plan.keeping.parking import follow_moves_with_parked

        follow_moves_with_parked(draft, moves)
    renames = {origin: path for origin, path in found.items() if origin in edited}
    # A file can take another's name only if that one moves on too, or has nothing to lose.
    staying = edited - renames.keys()
    while blocked := {origin for origin, path in renames.items() if path in staying}:
        renames = {origin: path for origin, path in renames.items() if origin not in blocked}
        staying = blocked
    return renames
