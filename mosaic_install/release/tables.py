"""Reading the TOML that authors and users write, and naming all that is wrong with it."""

from collections.abc import Mapping
from typing import Any

from mosaic_install.errors import MosaicError
from mosaic_install.text.encoding import readable

_KINDS = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


def load_toml(data: bytes, name: str, kind: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(readable(data, name))
    except (ValueError, RecursionError) as error:
        raise MosaicError(kind, f"{name} is not valid TOML: {error}. Correct it.") from error


class Problems:
    """Gathers every problem of one file, to raise them together."""

    def __init__(self, name: str, kind: str) -> None:
        self._name, self._kind = name, kind
        self._found: list[str] = []

    def add(self, problem: str) -> None:
        self._found.append(problem)

    def table(
        self, value: Any, where: str, required: Mapping[str, type], optional: Mapping[str, type]
    ) -> bool:
        """Check that a table has these keys with these types, and no others."""
        before = len(self._found)
        if not isinstance(value, dict):
            self.add(f"{where} must be a table")
            return False
        types = {**required, **optional}
        self._found += (f"{where} lacks `{key}`" for key in required if key not in value)
        for key, item in value.items():
            if key not in types:
                self.add(f"{where} has the unknown key `{key}` (known: {', '.join(types)})")
            elif types[key] not in (object, type(item)):
                self.add(f"`{key}` in {where} must be {_KINDS[types[key]]}")
        return len(self._found) == before

    def raise_any(self) -> None:
        if self._found:
            raise MosaicError(
                self._kind,
                f"{self._name}: {'; '.join(self._found)}. Correct it, then run this again.",
            )
