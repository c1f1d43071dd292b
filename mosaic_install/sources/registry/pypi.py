"""pip as a registry's client. It takes only wheels, since pip runs a source package's code."""

import re

from mosaic_install.errors import MosaicError
from mosaic_install.sources.programs import Ended, last_words, without_credentials
from mosaic_install.sources.registry.client import (
    Listing,
    Tick,
    altered,
    call,
    only_file,
    unreachable,
)
from mosaic_install.sources.store import name_for

_OPTIONS = ("--no-input", "--disable-pip-version-check", "--no-color")
_WHEELS_ONLY = ("--only-binary", ":all:", "--ignore-requires-python")


class Pip:
    wraps = False

    def listing(self, package: str, tick: Tick) -> Listing:
        name = f"pypi:{package}"
        ended = _pip(tick, "index", "versions", "--pre", *_WHEELS_ONLY, package)
        found = re.search(r"(?m)^Available versions: (.+)", ended.output)
        if ended.failure or not found:
            raise _failure(name, ended)
        versions = re.findall(r"\d[\w.!+]*", found[1])
        settings = without_credentials(_pip(tick, "config", "list").output)
        indexes = re.findall(r"(?:index-url|find-links)=.*", settings)
        return Listing(name_for(indexes), versions, {})

    def download(self, package: str, version: str, folder: str, tick: Tick) -> str:
        name = f"pypi:{package}@{version}"
        wanted = f"{package}=={version}"
        ended = _pip(tick, "download", "--no-deps", *_WHEELS_ONLY, "--dest", folder, wanted)
        if ended.failure:
            raise _failure(name, ended)
        return only_file(folder, name)


def _pip(tick: Tick, *words: str) -> Ended:
    """Nothing gets installed, so no virtual environment is needed."""
    return call(["pip", "pip3"], [*words, *_OPTIONS], tick, PIP_REQUIRE_VIRTUALENV="false")


def _failure(name: str, ended: Ended) -> MosaicError:
    if "DO NOT MATCH THE HASHES" in ended.errors:
        return altered(name)
    if "No matching distribution" in ended.errors and "Retrying" not in ended.errors:
        return MosaicError(
            "unreachable",
            f"pip finds no wheel of {name}. Check the name and your index settings. If it has "
            "only a source package, which pip would run, name that file's URL as the source.",
        )
    return unreachable(
        name, f"pip {ended.failure or 'listed nothing'}: {last_words(ended.errors, 2)}"
    )
