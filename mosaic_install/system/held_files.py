"""Windows refuses a file while a scanner, an editor or another run holds it for a moment."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_RETRIES = 40 if sys.platform == "win32" else 0
_PAUSE = 0.05


def waiting_if_held(act: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Try a refused act again for two seconds. On other systems it stays as it is."""

    @wraps(act)
    def patient(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for _ in range(_RETRIES):
            with suppress(PermissionError):
                return act(*args, **kwargs)
            time.sleep(_PAUSE)
        return act(*args, **kwargs)

    return patient if _RETRIES else act
