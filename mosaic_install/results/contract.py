"""The contract that an agent is given."""

from typing import Any, NamedTuple


class Stated(NamedTuple):
    """Something that a file below the law says about a setting or a clause."""

    source: str
    text: str


class Void(NamedTuple):
    source: str
    text: str
    reason: str

    def to_json(self) -> dict[str, Any]:
        return {"source": self.source, "text": self.text, "reason": self.reason}


class SettingValue(NamedTuple):
    name: str
    kind: str
    default: str
    value: str
    source: str
    chosen: bool
    """False when nobody set it, so that it has the law's default."""
    outranks: tuple[Stated, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "default": self.default,
            "value": self.value,
            "source": self.source,
        }


class PartSize(NamedTuple):
    name: str
    bytes: int


class Contract(NamedTuple):
    """With no runtime, it has only the settings and what is said of them."""

    settings: tuple[SettingValue, ...]
    void: tuple[Void, ...]
    conditional: tuple[Stated, ...]
    """What is in force only where it says."""
    runtime: str | None = None
    mode: str | None = None
    text: str = ""
    parts: tuple[PartSize, ...] = ()

    def to_json(self) -> dict[str, Any]:
        precedence = {
            "settings": [setting.to_json() for setting in self.settings],
            "void": [void.to_json() for void in self.void],
        }
        if self.runtime is None:
            return precedence
        return {
            "runtime": self.runtime,
            "mode": self.mode,
            "text": self.text,
            "parts": [{"name": part.name, "bytes": part.bytes} for part in self.parts],
            **precedence,
        }
