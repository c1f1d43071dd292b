"""Whether a run that is stopped leaves a config to go on with."""

from mosaic_install.errors import HeldBack, MosaicError
from mosaic_install.plan.model import Plan


def error_for(plan: Plan) -> type[MosaicError]:
    """A first install does only if most of its files are there, and not just what a purge left."""
    if plan.before.installs:
        return HeldBack
    managed = {path for install in plan.after.installs.values() for path in install.files}
    missing = managed.intersection(change.path for change in plan.changes if not change.before)
    return HeldBack if 2 * len(missing) < len(managed) else MosaicError
