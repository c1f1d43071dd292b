"""Imports from one file. Under wine, finding modules one by one is most of a command's time.

Run as a script, this packs each module that mosaic can import. Imported, it serves them.
"""

import marshal
import mmap
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

PACK = os.path.join(sys.prefix, "modules.pack")


class PackedLoader(SourceFileLoader):
    def get_code(self, name):
        _, start, end = index[name]
        return marshal.loads(pack[start:end])


class PackedFinder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name not in index:
            return None
        source = index[name][0]
        spec = ModuleSpec(name, PackedLoader(name, source), origin=source)
        spec.has_location = True
        if os.path.basename(source) == "__init__.py":
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec


def write_pack():
    import importlib
    import pkgutil

    import mosaic_install

    for module in pkgutil.walk_packages(mosaic_install.__path__, "mosaic_install."):
        importlib.import_module(module.name)
    for name in ("difflib", "git", "platformdirs", "runpy", "textwrap", "tomllib", "yaml"):
        importlib.import_module(name)  # which mosaic imports inside functions
    places = {}
    with open(f"{PACK}.new", "wb") as stream:
        for name, module in sorted(sys.modules.items()):
            spec = getattr(module, "__spec__", None)
            if spec and spec.name == name and isinstance(spec.loader, SourceFileLoader):
                start = stream.tell()
                stream.write(marshal.dumps(spec.loader.get_code(name)))
                places[name] = (spec.origin, start, stream.tell())
        end = stream.tell()
        stream.write(marshal.dumps(places) + end.to_bytes(8))


if __name__ == "__main__":
    write_pack()
elif not sys.orig_argv[-1].endswith("packed_imports.py"):  # which must see the sources
    with open(PACK, "rb") as stream:
        pack = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    index = marshal.loads(pack[int.from_bytes(pack[-8:]) : -8])
    sys.meta_path.insert(0, PackedFinder)
