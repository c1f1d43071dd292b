"""Telling the user which release an adoption recognised, and how surely."""

from collections.abc import Sequence

from mosaic_install.plan.adoption.recognition import Recognition
from mosaic_install.plan.adoption.survey import Survey
from mosaic_install.plan.draft import Draft
from mosaic_install.release.release import Release


def announce(
    draft: Draft, survey: Survey, vote: Recognition, releases: Sequence[Release], given: str | None
) -> str:
    """Returns the certainty. It is `given`, where the release did not come from the vote."""

    def called(release: int) -> str:
        version, commit = releases[release].version, releases[release].commit
        if commit:
            return f"commit {commit}"
        return f"release {version}" if version else "the source's own release"

    expected = [p for p, file in survey.releases[vote.best].items() if file.rule.owner != "user"]
    matched = sum(vote.best in survey.unedited.get(path, ()) for path in expected)
    name, share = called(vote.best), f"{matched} of its {len(expected)} files match exactly"
    if not survey.unedited and not given:
        share = "its text is the nearest to that of your edited files"
    sides = " and ".join(map(called, sorted(vote.gap)))
    doubt = f"lie between {sides}, or mix them" if sides else "be older than any known release"
    nearest = f"Adopted: the nearest is {name}"
    if vote.oldest != vote.best:  # the report's heading has that one
        nearest = f"Adopted as {called(vote.oldest)}, to miss no change. The nearest is {name}"
    sentences = {
        "stated": f"Adopted as {name}, as --from says: {share}.",
        "legacy": f"Adopted as a legacy home of {name}.",
        "sure": f"Adopted: this is surely {name}, as {share}.",
        "probable": f"Adopted: this is probably {name}, as {share}.",
        "unsure": f"{nearest}, but only {share}. The home may {doubt}.",
        "unknown": "Adopted, though no file matches a known release exactly.",
    }
    best = releases[vote.best]
    if given:
        certainty = given
    elif not survey.unedited:
        certainty = "probable" if best.commit and vote.older == "no" else "unknown"
    elif vote.gap or vote.older == "likely":
        certainty = "unsure"
    else:  # a release from before the oldest known one could look much the same
        certainty = "sure" if vote.sure and (vote.best or vote.has_predecessor) else "probable"
    advice = " If you know its release, --from VERSION with --history DIR finishes the upgrade."
    is_doubtful = certainty in ("unsure", "unknown")
    draft.notes.append(sentences[certainty] + advice if is_doubtful else sentences[certainty])
    draft.adopted = {
        "release": None if certainty == "unknown" else best.commit or best.version,
        "certainty": certainty,
        "matched": matched,
        "files": len(expected),
    }
    return certainty
