"""The matrix's check of a framework that has a contract."""

from collections.abc import Iterator

from mosaic_install.agents.contract.compose import compose, runtimes
from mosaic_install.authoring.matrix.promises import users_lines
from mosaic_install.authoring.matrix.shipped import Shipments, lines
from mosaic_install.authoring.matrix.trial import Trial
from mosaic_install.home.reading import reading


def in_force(trial: Trial, shipments: Shipments) -> Iterator[str]:
    """Text lifted or parked from a file that the contract delivers is delivered too."""
    names = reading(trial.root, runtimes)
    if not names:
        return
    contract = reading(
        trial.root, lambda home: "\n".join(compose(home, name, "max").text for name in names)
    )
    delivered = lines(contract.encode(), shipments.steps).keys()
    lifted = set()
    for file in (file for file in trial.reported if file.action in ("lift", "park")):
        heir = next(
            filter(None, (s.follow(file.path) for s in shipments.steps if s.do == "move")), ""
        )
        for path in {file.path, heir} & shipments.current.keys():
            text = lines(shipments.current[path].blob.read(), shipments.steps)
            if 2 * len(text.keys() & delivered) > len(text):
                lifted.add(file.from_path or file.path)
    for path, form, line in users_lines(trial, shipments):
        is_title = line.startswith("# ")  # it names a file, and is no rule
        if path in lifted and form not in delivered and not is_title:
            yield f"The user's line from {path} is not in the contract: {line}"
