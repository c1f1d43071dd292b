"""Telling the user which release an adoption recognised, and how surely."""

from collections.abc import Sequence

from mosaic_install.plan.adoption.recognition import Recognition
from mosaic_install.plan.adoption.survey import Survey
from mosaic_install.plan.draft import Draft
from mosaic_install.release.release import Release


def announce(
    draft: Draft, survey: Survey, home: Recognition, releases: Sequence[Release], given: str | None
) -> None:
    """`given` is "stated" or "legacy", where the release did not come from the vote."""

    def called(release: int) -> str:
        version = releases[release].version
        return f"release {version}" if version else "the source's own release"

    expected = [p for p, file in survey.releases[home.best].items() if file.rule.owner != "user"]
    matched = sum(home.best in survey.unedited.get(path, ()) for path in expected)
    name, share = called(home.best), f"{matched} of its {len(expected)} files match exactly"
    sides = " and ".join(map(called, sorted(home.gap)))
    doubt = f"lie between {sides}, or mix them" if sides else "be older than any known release"
    sentences = {
        "stated": f"Adopted as {name}, as --from says: {share}.",
        "legacy": f"Adopted as a legacy home of {name}.",
        "sure": f"Adopted: this is surely {name}, as {share}.",
        "probable": f"Adopted: this is probably {name}, as {share}.",
        "unsure": f"Adopted: the nearest is {name}, but only {share}. The home may {doubt}.",
        "unknown": "Adopted, though no file matches a known release exactly.",
    }
    by_vote = (
        "unsure" if home.gap or home.older == "likely" else "sure" if home.sure else "probable"
    )
    certainty = given or (by_vote if survey.unedited else "unknown")
    advice = " If you know its release, --from VERSION with --history DIR settles what waits."
    draft.notes.append(sentences[certainty] + advice * (certainty in ("unsure", "unknown")))
    draft.adopted = {
        "release": None if certainty == "unknown" else releases[home.best].version,
        "certainty": certainty,
        "matched": matched,
        "files": len(expected),
    }
