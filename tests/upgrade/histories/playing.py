"""Making a history from a seed, playing it, and cutting a failing one down."""

import os
import tempfile
from pathlib import Path
from random import Random
from unittest.mock import patch

from upgrade.histories.crowd import Crowd
from upgrade.histories.machine import Machine

STEPS = 30
_MEMORY = "/dev/shm"


def machine_of(seed):
    """Every fourth history has three frameworks in its home."""
    return Crowd if seed % 4 == 3 else Machine


def steps_of(seed):
    """Each step's name, and the seed of its own choices."""
    random, weights = Random(seed), machine_of(seed).weights
    names = random.choices(list(weights), list(weights.values()), k=STEPS)
    return [(name, random.getrandbits(32)) for name in names]


def play(seed, steps):
    """Returns None if all holds, else the failure and the history that led to it."""
    with (
        tempfile.TemporaryDirectory(dir=_MEMORY if os.access(_MEMORY, os.W_OK) else None) as root,
        patch.object(tempfile, "tempdir", root),  # for the copies that an editor works on
    ):
        machine = machine_of(seed)(Path(root), Random(seed))
        try:
            machine.start()
            for name, own_seed in steps:
                getattr(machine, name)(Random(own_seed))
        except Exception as failure:
            return failure, str(machine.diary)
    return None


def shrunk(seed, steps, failure):
    """The steps, without each one that the same kind of failure does not need."""
    for index in reversed(range(len(steps))):
        fewer = steps[:index] + steps[index + 1 :]
        outcome = play(seed, fewer)
        if outcome and kind_of_failure(outcome[0]) == kind_of_failure(failure):
            steps = fewer
    return steps


def kind_of_failure(failure):
    return type(failure), str(failure).partition(":")[0]
