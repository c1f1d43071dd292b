"""mosaic: upgrades a framework's files without losing a line of the user's."""

from mosaic_install.errors import MosaicError

__all__ = ["Mosaic", "MosaicError"]

TYPE_CHECKING = False  # importing it from typing would cost more than all the rest of this module
if TYPE_CHECKING:
    from mosaic_install.api.mosaic import Mosaic
else:

    def __getattr__(name):
        """Import the API when it is first asked for."""
        if name != "Mosaic":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from mosaic_install.api.mosaic import Mosaic

        return Mosaic
