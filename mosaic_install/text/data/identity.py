"""Know a list item by what it means, wherever in its list it stands."""

import re
from collections.abc import Iterator

from mosaic_install.text.data.spans import Data

Address = tuple[str, ...]

NAMELESS = "-"
"""Stands in an address for a list item that has no name."""

_NAMING_KEYS = (
    *("id", "name", "key", "title", "label", "repo", "matcher", "pattern", "path", "url"),
    *("command", "uses", "run", "$ref"),
)
_MOUNT_LISTS = ("volumes", "volumemounts", "mounts", "tmpfs", "devices")
_MOUNT_TARGETS = ("mountPath", "target", "destination")
_COMMA_LISTS = re.compile(r"(?:(?:dis)?allowed[-_]?)?tools|globs|applyto|paths|skills|tags")
_VERSIONED = re.compile(r"([\w./:@-]+?)(?:\[[\w,-]*\])? ?(?:[<>=~!]|[@:]v?\d)")


def identity(list_key: str, item: Data) -> str:
    """What an item of the list at `list_key` is about. Empty if it has no name."""
    list_key = list_key.lower()
    if isinstance(item, str):
        return _subject(list_key, item)
    if isinstance(item, list):
        return ""
    if is_hook_group(item):
        matcher = str(item.get("matcher", "")).strip('"')
        tools = "*" if matcher in ("", ".*") else "|".join(sorted(matcher.split("|")))
        return f"matcher={tools}"
    metadata = item.get("metadata")
    if "kind" in item and isinstance(metadata, dict):
        return f"{item['kind']}={metadata.get('namespace', '')}/{metadata.get('name', '')}"
    for key in _MOUNT_TARGETS if list_key in _MOUNT_LISTS else ():
        if key in item:
            return _mount_point(str(item[key]))
    if list_key == "ports" and "published" in item:
        return _host_port(f"{item['published']}:/{item.get('protocol', 'tcp')}".replace('"', ""))
    for key in _NAMING_KEYS:
        if key in item and isinstance(name := item[key], str):
            return f"{key}={_as_name(key, name)}"
    return ""


def names(record: dict[str, Data]) -> dict[str, str]:
    """The fields that can name a record, the best first."""
    return {
        key: _as_name(key, name) for key in _NAMING_KEYS if isinstance(name := record.get(key), str)
    }


def _as_name(key: str, value: str) -> str:
    if key == "uses":
        return value.partition("@")[0]
    return _program(value) if key == "command" else value


def is_hook_group(item: Data) -> bool:
    """Whether a record only gathers the hooks that have one matcher."""
    if not isinstance(item, dict):
        return False
    return isinstance(item.get("hooks"), list) and item.keys() <= {"matcher", "hooks"}


def respelled(item: str) -> str:
    """`Bash(git push:*)` is the older way to write the permission `Bash(git push *)`."""
    return item.removesuffix(":*)") + " *)" if item.endswith(":*)") else item


def comma_items(key: str, value: str) -> list[str] | None:
    """The items of a list that is written as one text, as in `tools: Read, Grep`."""
    if "\n" in value or not _COMMA_LISTS.fullmatch(key.lower()):
        return None
    item = r"(?:\([^()]*\)|\{[^{}]*\}|[^,])+"
    if key.lower().endswith("tools"):  # their names have no spaces, which may part them too
        item = r"(?:\([^()]*\)|[^,\s])+"
    items = re.findall(item, value)
    return [item.strip() for item in items if item.strip()]


def containers(data: Data, address: Address = ()) -> Iterator[tuple[Address, Data]]:
    """Each map and list with its address, outer ones first."""
    if isinstance(data, str):
        return
    yield address, data
    if isinstance(data, dict):
        for key, child in data.items():
            if not isinstance(child, str):
                yield from containers(child, (*address, key))
    else:
        for item in data:
            if not isinstance(item, str):
                yield from containers(item, item_address(address, item))


def item_address(list_address: Address, item: Data) -> Address:
    return (*list_address, identity(list_address[-1] if list_address else "", item) or NAMELESS)


def _subject(list_key: str, item: str) -> str:
    if list_key in _MOUNT_LISTS:
        return _mount_point(item)
    if list_key == "ports":
        return _host_port(item.strip('"'))
    item = respelled(item)
    versioned = _VERSIONED.match(item[:200])
    return versioned[1] if versioned else item


def _mount_point(mount: str) -> str:
    """`/media` for `./photos:/media:ro` and for `source=photos,target=/media`."""
    found = re.search(r"(?:^|,)(?:target|dst|destination)=([^,]+)|.:(/[^:]*)", mount)
    return ((found[1] or found[2]) if found else mount).rstrip("/") or "/"


def _host_port(mapping: str) -> str:
    """`8080/tcp` for `127.0.0.1:8080:80`."""
    ports, _, protocol = mapping.partition("/")
    *outer, inner = ports.split(":")
    return f"{outer[-1] if outer else inner}/{protocol or 'tcp'}"


def _program(command: str) -> str:
    """A command however it is quoted, and whether it names its shell or folder or not."""
    bare = " ".join(re.sub("[\"']", "", command).split())
    return re.sub(r"^(?:(?:ba)?sh )?(?:\./|\$\{?\w*PROJECT_DIR\}?/)?", "", bare)
