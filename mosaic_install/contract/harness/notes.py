"""The parts of the contract that are particular to one runtime."""

from mosaic_install.contract.layout import layout_of
from mosaic_install.home.view import Home
from mosaic_install.merge.text import readable


def runtime_notes(home: Home, runtime: str) -> str:
    paths = [part.path_for(runtime) for part in layout_of(home).parts if part.per_runtime]
    files = home.installed().files
    paths += [each for path in paths if path in files and (each := files[path].overrides)]
    texts = {path: readable(data, path).strip() for path in paths if (data := home.data(path))}
    return "\n".join(f"Source: `{path}`. Authority: runtime.\n\n{texts[path]}\n" for path in texts)
