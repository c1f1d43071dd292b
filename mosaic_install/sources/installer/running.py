"""One run of an installer, in a scratch copy of the places that it would write in."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import PurePath
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside, read_file
from mosaic_install.home.locate import abbreviate
from mosaic_install.home.view import Home
from mosaic_install.release.manifest import is_reserved
from mosaic_install.release.tree import FolderTree, SourceFile, Tree, Unusable, is_cache, is_closed
from mosaic_install.sources import store
from mosaic_install.sources.installer import watching
from mosaic_install.sources.installer.command import Command
from mosaic_install.sources.installer.environment import environment
from mosaic_install.sources.installer.publicity import holds
from mosaic_install.sources.programs import Ended, last_words, run_program
from mosaic_install.system import shell
from mosaic_install.system.folders import absolute
from mosaic_install.system.names import stored
from mosaic_install.system.programs import find_program
from mosaic_install.system.twins import made_real, spellings, twin
from mosaic_install.text.listing import a_few

FAILED = "installer-failed"
"""The kind of error that says nothing about the runs for other versions."""

_UMASK = 0o022
"""Whatever the user's is, so that a file is closed to others only where the installer means it."""


class Written(NamedTuple):
    data: bytes
    executable: bool
    closed: bool


class Output(NamedTuple):
    files: dict[str, Written]
    """What landed in the home, with real paths in the place of scratch ones."""
    outside: list[str]
    """The real places of what it wrote elsewhere."""
    needs_source: list[str]
    """The files that name the copy of the source, which does not outlast the run."""
    links: list[str]
    """The links that lead out of the scratch folder, or nowhere."""
    meanwhile: list[str]
    """What other programs changed in the real home."""
    began: float
    ended: float


def run_installer(
    home: Home,
    into: str,
    command: Command,
    source: Tree,
    version: str | None,
    tick: Callable[[], None],
) -> Output:
    """`into` is the folder of the home that the installer takes for its own."""
    secrets = command.secrets()
    with store.scratch_folder() as scratch:
        top, copy = os.path.join(scratch, "top"), os.path.join(scratch, "source")
        own_folder = twin(top, absolute("~"))
        folder = twin(top, os.path.join(home.root, into))
        for each in (own_folder, folder, os.path.join(scratch, "tmp")):
            os.makedirs(each, exist_ok=True)
        if command.uses("source"):
            _copy(source, copy)
        values = {"version": version or "", "source": copy, "home": folder, **secrets}
        words = _with_program(command.words(values), command)

        before, began = watching.signs(home), time.time()
        try:
            variables = environment(scratch, own_folder, folder)
            ended = run_program(words, tick, folder, variables, _UMASK)
        except OSError as error:
            ended = Ended(f"cannot be started ({error.strerror})", "", "")
        changed = watching.changed(before, watching.signs(home))

        written, links = ({}, []) if ended.failure else _written(scratch, folder)
        if changed:
            wrote_nothing = not (written or ended.failure)
            went_astray = wrote_nothing or _names_home(home, command, words, source)
            own = [into + path for path in written]
            _refuse_changes(home, changed if went_astray else watching.near(home, own, changed))
        outside = _outside(top, folder)
        if not written:
            said = made_real(f"{ended.output}\n{ended.errors}", top).replace(copy, "{source}")
            raise _failure(source, ended.failure, _masked(said, secrets), outside, home)
        _refuse_secrets(written, secrets, source)
        return Output(
            files={path: _made_real(file, top, copy, source) for path, file in written.items()},
            outside=outside,
            needs_source=sorted(path for path, file in written.items() if _mentions(file, copy)),
            links=links,
            meanwhile=changed,
            began=began,
            ended=time.time(),
        )


def usable_files(source: Tree) -> dict[str, SourceFile]:
    """An installer that needs one of the bad links or submodules will say so."""
    files = source.files("", is_reserved) or {}
    return {path: file for path, file in files.items() if not isinstance(file.blob, Unusable)}


def source_text(source: Tree) -> bytes:
    return b"\n".join(file.blob.read() for file in usable_files(source).values())


def source_lines(source: Tree) -> set[str]:
    return {line.strip() for line in source_text(source).decode(errors="replace").split("\n")}


def _copy(source: Tree, folder: str) -> None:
    """An installer may write beside itself, so it never gets the cache's files or the user's."""
    os.mkdir(folder)
    for path, (blob, executable, closed) in usable_files(source).items():
        if not is_inside(path):
            raise MosaicError("source", f"{source.name} holds {path}, which leads out of it.")
        store.write_file(os.path.join(folder, stored(path)), blob.read(), executable, closed)
    for each, _, _ in os.walk(folder):
        os.chmod(each, 0o777 & ~_UMASK)  # `cp -R` hands a folder's mode on


def _with_program(words: list[str], command: Command) -> list[str]:
    if os.path.isabs(words[0]):
        program: str | None = find_program(os.path.normpath(words[0])) or words[0]
    else:
        program = None if os.path.dirname(words[0]) else find_program(words[0])
    if program is None:
        raise MosaicError(
            "installer",
            f"{shell.split(command.text)[0]} is not a program on PATH. The command for --run "
            "starts in an empty folder: name a program by its whole path, or as {source}/PATH.",
        )
    return [program, *words[1:]]


def _names_home(home: Home, command: Command, words: list[str], source: Tree) -> bool:
    """Whether the installer knows where the real home is, so that it may write anywhere there."""
    texts = [os.fsencode(command.text), source_text(source)]
    for script in filter(os.path.isfile, filter(os.path.isabs, words)):
        with suppress(OSError, MosaicError):  # too large or closed, so no script
            texts.append(read_file(script)[0])
    return any(os.fsencode(home.root) in text for text in texts)


def _refuse_changes(home: Home, paths: list[str]) -> None:
    if paths:
        raise MosaicError(
            "home-changed",
            f"{home.root} changed while the installer ran ({a_few(paths)}), so mosaic stopped and "
            "changed nothing. If the installer did that, check those files, and put {home} in "
            "--run wherever it names the home. If another program did, close it and try again.",
        )


def _written(scratch: str, folder: str) -> tuple[dict[str, Written], list[str]]:
    """The files, and the links that are left out. One to elsewhere in `scratch` is followed."""
    links = []

    def skip(path: str) -> bool:
        if is_reserved(path) or is_cache(path):
            return True
        real = os.path.realpath(os.path.join(folder, path))
        is_astray = not (real.startswith(scratch + os.sep) and os.path.exists(real))
        if is_astray:
            links.append(path.removesuffix("/"))
        return is_astray

    try:
        files = FolderTree(scratch).files(os.path.relpath(folder, scratch), skip) or {}
        texts = {path: file.blob.read() for path, file in files.items()}
    except MosaicError as error:
        cause = str(error).replace(os.path.join(folder, ""), "")
        raise MosaicError(error.kind, f"In what the installer wrote, {cause}") from error
    written = {}
    for path, file in files.items():
        above = (os.path.join(folder, each) for each in PurePath(path).parents[:-1])
        closed = file.closed or any(is_closed(os.stat(each).st_mode) for each in above)
        written[path] = Written(texts[path], file.executable, closed)
    return written, sorted(links)


def _outside(top: str, folder: str) -> list[str]:
    found: list[str] = []
    for parent, folders, files in os.walk(top):
        folders[:] = [name for name in folders if os.path.join(parent, name) != folder]
        found += (abbreviate(made_real(os.path.join(parent, name), top)) for name in files)
    return sorted(found)


def _mentions(file: Written, place: str) -> bool:
    return any(os.fsencode(spelling) in file.data for spelling in spellings(place))


def _made_real(file: Written, top: str, copy: str, source: Tree) -> Written:
    text = made_real(file.data.decode(errors="surrogateescape"), top)
    for scratch, real in zip(spellings(copy), spellings(source.name), strict=True):
        text = text.replace(scratch, real)
    return file._replace(data=text.encode(errors="surrogateescape"))


def _masked(text: str, secrets: Mapping[str, str]) -> str:
    for placeholder, value in secrets.items():
        if value:
            text = text.replace(value, f"{{{placeholder}}}")
    return text


def _refuse_secrets(
    written: Mapping[str, Written], secrets: Mapping[str, str], source: Tree
) -> None:
    """The record keeps each file's text, and gets committed."""
    lines = cache(partial(source_lines, source))
    for placeholder, value in secrets.items():
        texts = (
            (path, file.data.decode(errors="surrogateescape")) for path, file in written.items()
        )
        if holders := [path for path, text in texts if holds(text, value, lines)]:
            raise MosaicError(
                "installer",
                f"The installer wrote the secret {{{placeholder}}} into {a_few(holders)}, so the "
                "record would hold it. Nothing was changed. Leave it out of --run, and put it in "
                "the file afterwards: that is kept as your edit. If it is no secret, write it as "
                "{public:WORD}.",
            )


def _failure(
    source: Tree, failure: str | None, said: str, outside: list[str], home: Home
) -> MosaicError:
    advice = (
        "It gets no terminal and no input, so give --run the options that answer its questions."
    )
    if failure is None and outside:
        advice = f"It wrote {a_few(outside)}: check --home, or give it {{home}} in --run."
    return MosaicError(
        FAILED,
        f"The installer of {source.name} {failure or f'wrote nothing in {home.root}'}. It said: "
        f"{last_words(said, 12)}. Nothing was changed. {advice}",
    )
