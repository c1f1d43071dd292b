"""Releases whose migrations move and remove keys."""

import json

from story import manifest


def step(path, old, new=None):
    keys = {"from": old, "to": new} if new else {"key": old}
    fields = {"do": "move-key" if new else "remove-key", "path": path, "say": "It moves.", **keys}
    return "[[steps]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in fields.items())


def release(files, *migrations, owner="seeded", name="acme"):
    """Each of `migrations` holds the steps of one more release."""
    version = len(migrations) + 1
    layer = f'[[layers]]\nname = "config"\nversion = {version}\nstamp = ".{name}-version"\n'
    rules = ({"path": path, "owner": owner, "layer": "config"} for path in files)
    extra = f'migrations = "migrations"\n{layer}'
    text = manifest(*rules, version=str(version), name=name, extra=extra)
    steps = {
        f"migrations/config/{number}.toml": f'release = "{number}"\n{each}'
        for number, each in enumerate(migrations, 2)
    }
    return {"mosaic.toml": text, "migrations/.gitkeep": "", **files, **steps}
