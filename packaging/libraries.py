"""Declare the libraries that an OS package carries, in that package's own terms.

libraries.py debian|rpm FOLDER
"""

import sys
from importlib.metadata import Distribution, distributions

# For libraries whose metadata names a family of licences, and not one.
_SPDX = {"BSD License": "BSD-3-Clause"}


def licence(library: Distribution) -> str:
    named = library.metadata.get("License-Expression") or library.metadata.get("License")
    if not named:
        sys.exit(f"{library.name} declares no licence, so it cannot be carried.")
    return _SPDX.get(named, named)


if __name__ == "__main__":
    kind, folder = sys.argv[1:]
    carried = sorted(distributions(path=[folder]), key=lambda library: library.name.lower())
    libraries = [library for library in carried if library.name != "mosaic-install"]
    if kind == "debian":
        for library in libraries:
            print(f"  {library.name} {library.version}: {licence(library)}")
    else:
        terms = {term for library in carried for term in licence(library).split(" AND ")}
        print("%global licences", " AND ".join(f"({t})" if " " in t else t for t in sorted(terms)))
        names = (
            f"bundled(python3dist({each.name.lower()})) = {each.version}" for each in libraries
        )
        print("%global libraries", ", ".join(names))
