"""Finding the commit at which a home was copied.

A commit's score is its parent's plus what its edits change, so one pass scores a whole history.
Only the few commits that explain the home are then read as releases.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from mosaic_install.home.files import Blob, File, digest, is_inside
from mosaic_install.home.view import Home
from mosaic_install.plan.adoption.nearness import Nearness
from mosaic_install.plan.adoption.recognition import Recognition
from mosaic_install.plan.adoption.survey import Survey
from mosaic_install.plan.lineage.renames import texts_of
from mosaic_install.release.manifest import Manifest, is_reserved, is_under
from mosaic_install.release.release import Release
from mosaic_install.sources.commits import Commit, Commits, Edit
from mosaic_install.sources.source import Source
from mosaic_install.text.encoding import canonical

_FINALISTS = 8


class Dating(NamedTuple):
    releases: list[Release]
    """Oldest first, the source's own included."""
    vote: Recognition | None = None
    """Set when the releases are commits."""

    def recognise(self, survey: Survey) -> Recognition:
        """No release lies between two commits, so only a home that is like none is in doubt."""
        general, vote = survey.recognise(), self.vote
        if vote is None or (general.older == "likely" and not vote.has_predecessor):
            return general
        texts = ((file, file.texts.get(vote.best)) for file in survey.edited.values())
        is_alike = survey.unedited or all(text and file.resembles(text) for file, text in texts)
        return vote if is_alike else general


def with_named_commit(source: Source, releases: list[Release], told: str | None) -> list[Release]:
    """`--from` may name a commit where it names no release."""
    versions = {(release.version or "").removeprefix("v") for release in releases}
    if not (told and source.commits) or told.removeprefix("v") in versions:
        return releases
    named = source.commits.release(told)
    return [named._replace(commit=told), source.release] if named else releases


def date(home: Home, source: Source, releases: list[Release], told: str | None) -> Dating:
    """The commits take the place of the known releases where they explain more of the home."""
    if told or not source.commits or source.release.manifest.legacy:
        return Dating(with_named_commit(source, releases, told))
    history = _History(home, source.commits.all(), source.release.manifest)
    if len(history.changing) < 2 or not history.live:
        return Dating(releases)
    matches = history.totals(history.is_match)
    most = max(matches[commit] for commit in history.changing)
    if len(releases) > 1 and most <= max(_matches(home, release) for release in releases):
        return Dating(releases)
    likeliest = history.nearest([each for each in history.changing if matches[each] == most])
    return _shortlist(history, likeliest, source.commits, source.release) or Dating(releases)


def committed_texts(source: Source) -> dict[str, set[Blob]]:
    """By its path in a home, each text that a commit has given a file."""
    by_source: dict[str, set[Blob]] = defaultdict(set)
    for commit in source.commits.all() if source.commits else ():
        for path, _, new in commit.edits:
            if new:
                by_source[path].add(new)
    manifest = source.release.manifest
    return {at: texts for path, texts in by_source.items() for at in _installed_at(path, manifest)}


class _History:
    """The commits' edits under the paths that they would have in the home, beside its files."""

    def __init__(self, home: Home, commits: Sequence[Commit], manifest: Manifest) -> None:
        sources = {edit.path for commit in commits for edit in commit.edits}
        places = {path: _installed_at(path, manifest) for path in sources}
        self._commits = {
            commit.id: commit._replace(
                edits=[Edit(at, old, new) for path, old, new in commit.edits for at in places[path]]
            )
            for commit in commits
        }
        self.changing = [commit.id for commit in self._commits.values() if commit.edits]
        self.texts: dict[str, dict[Blob, str]] = defaultdict(dict)
        """For each path, every text that it has had, and the last commit to bring that text."""
        for commit in self._commits.values():
            for path, _, new in commit.edits:
                if new:
                    self.texts[path][new] = commit.id
        nodes = {path: home.read(path) for path in self.texts}
        self.live = {path: node.data for path, node in nodes.items() if isinstance(node, File)}
        self.unedited: dict[str, Blob] = {}
        self.edited: dict[str, Nearness] = {}
        for path, data in self.live.items():
            forms = (Blob.of(data), Blob.of(canonical(data)))
            if shipped := next((form for form in forms if form in self.texts[path]), None):
                self.unedited[path] = shipped
            else:
                self.edited[path] = Nearness(data)

    def is_match(self, path: str, text: Blob | None) -> bool:
        return text is not None and self.unedited.get(path) == text

    def totals(self, score: Callable[[str, Blob | None], int]) -> dict[str, int]:
        """For each commit, the sum of its files' scores, above that of having no files."""
        totals: dict[str, int] = {}
        for commit, parent, edits in self._commits.values():
            change = sum(score(path, new) - score(path, old) for path, old, new in edits)
            totals[commit] = change + (totals[parent] if parent else 0)
        return totals

    def nearest(self, candidates: Sequence[str]) -> list[str]:
        """The candidates that the edited files are nearest to: one, unless they cannot tell."""
        edited = self.edited
        distances = self.totals(lambda p, text: edited[p].distance(text) if p in edited else 0)
        missing = self.totals(lambda path, text: bool(text) and path not in self.live)
        # Commits with the same texts for the edited files are as good as each other.
        sums = self.totals(lambda p, text: int(text.digest, 16) if text and p in edited else 0)
        distinct: dict[int, str] = {}
        for commit in sorted(candidates, key=lambda each: (distances[each], missing[each])):
            distinct.setdefault(sums[commit], commit)
        finalists = {each: self._edited_at(each) for each in list(distinct.values())[:_FINALISTS]}
        telling = [p for p in edited if len({texts.get(p) for texts in finalists.values()}) > 1]

        def fine_distance(texts: Mapping[str, Blob | None]) -> tuple[float, int]:
            each = [edited[path].fine_distance(texts.get(path)) for path in telling]
            return round(sum(lines for lines, _ in each), 6), sum(order for _, order in each)

        fine = {commit: fine_distance(texts) for commit, texts in finalists.items()}
        return [commit for commit in fine if fine[commit] == min(fine.values())]

    def from_other_times(self, commit: str) -> Iterable[tuple[str, Blob]]:
        """The texts that the home's files are, or that edited ones plainly come from instead."""
        yield from self.unedited.items()
        expected = self._edited_at(commit)
        for path, file in self.edited.items():
            nearest = min(self.texts[path], key=file.distance)
            is_nearer = file.distance(nearest) < file.distance(expected.get(path))
            if is_nearer and file.explained_only_by(nearest, expected.get(path)) > 1:
                yield path, nearest

    def _edited_at(self, commit: str | None) -> dict[str, Blob | None]:
        """A commit's texts for the files that the home has edited."""
        texts: dict[str, Blob | None] = {}
        while commit:
            _, commit, edits = self._commits[commit]
            for path, _old, new in edits:
                if path in self.edited:
                    texts.setdefault(path, new)
        return texts


def _shortlist(
    history: _History, likeliest: Sequence[str], commits: Commits, own: Release
) -> Dating | None:
    """The likeliest commits as releases, with any that a home of mixed ages needs beside them."""
    chosen = {commit: found for commit in likeliest if (found := commits.release(commit))}
    if not chosen:
        return None
    rivals = list(chosen)
    held = {pair for release in chosen.values() for pair in texts_of(release.files).items()}
    position = {commit: n for n, commit in enumerate(history.changing)}
    others = {pair: history.texts[pair[0]][pair[1]] for pair in history.from_other_times(rivals[0])}
    for pair, commit in sorted(others.items(), key=lambda item: -position[item[1]]):
        if pair not in held and commit not in chosen and (found := commits.release(commit)):
            chosen[commit] = found
            held.update(texts_of(found.files).items())

    order = sorted(chosen, key=position.__getitem__)
    releases = [chosen[commit]._replace(commit=commit[:12]) for commit in order]
    if texts_of(releases[-1].files) != texts_of(own.files):
        releases.append(own)
    places = [order.index(commit) for commit in rivals]
    vote = Recognition(places[0], frozenset(places), has_predecessor=position[rivals[0]] > 0)
    return Dating(releases, vote)


def _installed_at(source: str, manifest: Manifest) -> list[str]:
    """Where today's manifest would put a file. What is private is never read."""
    paths = [
        rule.path + source.removeprefix(rule.source)
        for rule in manifest.rules
        if (source.startswith(rule.source) if rule.is_folder else source == rule.source)
    ]
    return [
        path
        for path in dict.fromkeys(paths)
        if is_inside(path) and not is_reserved(path) and not is_under(path, manifest.private)
    ]


def _matches(home: Home, release: Release) -> int:
    nodes = ((home.read(path), file.blob.digest) for path, file in release.files.items())
    return sum(
        isinstance(node, File) and shipped in (digest(node.data), digest(canonical(node.data)))
        for node, shipped in nodes
    )
