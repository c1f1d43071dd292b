"""Whatever two clones do, no line is lost and no secret is staged. `make clones` plays 500."""

import os
import shutil
from collections import Counter
from functools import partial

import pytest
from clones.two_clones import TwoClones, set_up
from hypothesis import seed, settings
from hypothesis.stateful import run_state_machine_as_test

from mosaic_install.plan.keeping import parking_notes, privacy

HISTORIES = int(os.environ.get("CLONE_HISTORIES", 6))
SEED = int(os.environ.get("CLONE_SEED", 0))
STEPS = 20


@pytest.fixture
def machine(story):
    root, start = story.root / "world", story.root / "start"
    set_up(root)
    shutil.copytree(root, start)
    return partial(TwoClones, start, root)


def test_any_history(machine):
    counts = Counter()
    how = settings(max_examples=HISTORIES, stateful_step_count=STEPS, report_multiple_bugs=False)
    try:
        run_state_machine_as_test(seed(SEED)(lambda: machine(counts)), settings=how)
    finally:
        print(f"\n{dict(counts)}")
    assert counts["histories"] >= HISTORIES and counts["park"] and counts["pulls that merged"]


def test_it_finds_a_planted_loss_or_leak(machine, monkeypatch):
    for module, name, answer, file, finding in [
        (parking_notes, "_is_hidden", True, "run.txt", "the commit lacks a line"),
        (parking_notes, "_is_hidden", False, "local/LAW.md", "a secret is staged"),
        (privacy, "_why_leaking", None, "local/LAW.md", "a secret is staged"),
    ]:
        with monkeypatch.context() as planted:
            planted.setattr(module, name, lambda *_, answer=answer: answer)
            history = machine()
            history.edit_what_an_upgrade_changes(0, "acme", file, 2, both=False)
            with pytest.raises(AssertionError, match=finding):
                history.commit(0)
