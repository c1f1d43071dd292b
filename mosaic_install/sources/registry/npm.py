"""npm as a registry's client."""

import json
import re

from mosaic_install.sources.programs import last_words, without_credentials
from mosaic_install.sources.registry.client import (
    Listing,
    Tick,
    altered,
    call,
    only_file,
    unreachable,
)

# npm would take anything else after NAME@ for a folder or a repository, and build it.
_VERSION = r"\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?(?<!\.tgz)(?<!\.tar)(?<!\.tar\.gz)"
_OPTIONS = (
    "--ignore-scripts",
    "--no-update-notifier",
    "--no-dry-run",
    "--loglevel=error",
    # Its own pauses between tries add up to over a minute.
    "--fetch-retry-mintimeout=250",
    "--fetch-retry-maxtimeout=2000",
)


class Npm:
    wraps = True

    def listing(self, package: str, tick: Tick) -> Listing:
        name = f"npm:{package}"
        output = _npm(name, tick, "view", "--json", package, "versions", "dist-tags", "dist")
        try:
            found = json.loads(output)
            listed = found["versions"]
            versions = [listed] if isinstance(listed, str) else listed
            versions = [version for version in versions if re.fullmatch(_VERSION, version)]
            tags = {tag: v for tag, v in found["dist-tags"].items() if v in versions}
            registry = without_credentials(found["dist"]["tarball"]).rpartition("/")[0]
        except (ValueError, TypeError, KeyError, AttributeError):
            raise unreachable(name, "its registry lists no latest version") from None
        return Listing(registry, versions, tags)

    def download(self, package: str, version: str, folder: str, tick: Tick) -> str:
        name = f"npm:{package}@{version}"
        _npm(name, tick, "pack", "--no-json", "--pack-destination", folder, f"{package}@{version}")
        return only_file(folder, name)


def _npm(name: str, tick: Tick, *words: str) -> str:
    ended = call(["npm"], [*words, *_OPTIONS], tick)
    if not ended.failure:
        return ended.output
    if "EINTEGRITY" in ended.errors:
        raise altered(name)
    start = "\n".join(re.sub(r"(?m)^npm (error|ERR!) ?", "", ended.errors).splitlines()[:4])
    raise unreachable(name, f"npm {ended.failure}: {last_words(start, 4)}")
