"""Any order of releases, edits and commands keeps the promise.

A history is made from its number. `make histories` plays 2,000, and a failure prints the
shortest form that it finds, with the command that plays it again.
"""

import os

import pytest

from upgrade.histories.playing import play, shrunk, steps_of

FIRST = int(os.environ.get("FIRST_HISTORY", 0))
COUNT = int(os.environ.get("HISTORIES", 25))


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_history(seed):
    steps = steps_of(seed)
    if outcome := play(seed, steps):
        failure, story = play(seed, shrunk(seed, steps, outcome[0])) or outcome
        again = f"make histories FIRST_HISTORY={seed} HISTORIES=1"
        raise AssertionError(f"{failure}\n\n{story}\n\nPlay it again with: {again}") from failure
