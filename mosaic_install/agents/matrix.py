"""The matrix's check of a framework that has a contract."""

from collections.abc import Iterator

from mosaic_install.agents.contract.compose import compose, runtime_names
from mosaic_install.authoring.matrix.promises import users_lines
from mosaic_install.authoring.matrix.shipped import Shipments, lines
from mosaic_install.authoring.matrix.trial import Trial
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import reading
from mosaic_install.plan.lifting.addresses import title_of
from mosaic_install.text.encoding import decode
from mosaic_install.text.markdown import split


def in_force(trial: Trial, shipments: Shipments) -> Iterator[str]:
    """Text lifted or parked from a file that the contract delivers is delivered too."""
    names = reading(Site(trial.root), runtime_names)
    if not names:
        return
    contract = reading(
        Site(trial.root), lambda home: "\n".join(compose(home, name, "max").text for name in names)
    )
    delivered = lines(contract.encode(), shipments.steps).keys()
    lifted = set()
    for file in (file for file in trial.reported if file.action in ("lift", "park")):
        heir = next(
            filter(None, (s.follow(file.path) for s in shipments.steps if s.do == "move")), ""
        )
        for path in {file.path, heir} & shipments.current.keys():
            text = lines(shipments.current[path].blob.read(), shipments.steps)
            # The contract carries a file if it has most of that file's lines.
            if 2 * len(text.keys() & delivered) > len(text):
                lifted.add(file.from_path or file.path)
    titles = {path: _title(trial, path) for path in lifted}
    for path, form, line in users_lines(trial, shipments):
        if path in lifted and form not in delivered and line not in titles[path]:
            yield f"The user's line from {path} is not in the contract: {line}"


def _title(trial: Trial, path: str) -> list[str]:
    """The lines of a file's title, which names it and is no rule."""
    file = trial.before.get(path)
    title = title_of(split(decode(file.data) or "")) if file else None
    return title.text.split("\n") if title else []
