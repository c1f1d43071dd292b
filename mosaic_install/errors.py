"""The one exception that reaches the user."""


class MosaicError(Exception):
    """A failure whose message names the file, the cause and the next step.

    `kind` is the stable word that `--json` gives to scripts.
    """

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
