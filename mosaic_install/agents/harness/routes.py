"""The ways that a harness takes extra instructions for one session. Nothing here writes."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mosaic_install.agents.harness import arguments, settings
from mosaic_install.agents.harness.escaping import escape
from mosaic_install.agents.harness.runtimes import (
    FolderListRoute,
    FolderRoute,
    Launcher,
    OptionRoute,
    ProfileRoute,
    Runtime,
    VariableRoute,
)
from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.files import digest
from mosaic_install.home.folders import up_to_repository, upwards
from mosaic_install.release.tables import load_toml

JOINED = "mosaic-joined-"
"""Starts the name of a file that holds the contract with text given for one launch."""


class Session(NamedTuple):
    runtime: Runtime
    text: str
    args: Sequence[str]
    project: str
    folder: str
    """The harness's own folder, with its settings."""
    store: str
    """The folder for the files that mosaic writes for this home and runtime."""
    at_terminal: bool
    link_command: str
    """What to run where a launch cannot deliver the contract."""

    @property
    def file(self) -> str:
        return os.path.join(self.store, "contract.md")

    def is_launched(self, path: str) -> bool:
        """Whether mosaic wrote this for a launch. A session passes its own down to the next."""
        return path.startswith(os.path.dirname(os.path.dirname(self.store)) + os.sep)

    def trusts(self, project: str) -> bool:
        return settings.is_trusted(self.runtime.trust, self.folder, project, self.args)


class Handover(NamedTuple):
    """What a harness is started with."""

    args: Sequence[str]
    env: Mapping[str, str] = {}
    files: Mapping[str, str] = {}
    """The texts to write first, by path."""


def hand_over(session: Session, launcher: Launcher) -> Handover:
    match launcher.route:
        case OptionRoute():
            handover = _by_option(session, launcher.route)
        case FolderRoute():
            handover = _by_folder(session, launcher.route)
        case FolderListRoute():
            handover = _by_folder_list(session, launcher.route)
        case VariableRoute():
            handover = _by_variable(session, launcher.route)
        case ProfileRoute():
            handover = _by_profile(session, launcher.route)
    return handover._replace(args=[*launcher.args, *handover.args])


def _by_option(session: Session, route: OptionRoute) -> Handover:
    """Options that name a file. If only the last one counts, the user's text joins the file."""
    ours: list[str] = []
    files, rest = {}, session.args
    for option in route.options:
        theirs: list[str] = []
        if not route.repeats:
            paths, rest = arguments.take(rest, [option])
            texts, rest = arguments.take(rest, [route.text_options.get(option, option)])
            theirs = [*map(_given_file, paths[-1:]), *texts[-1:]]
        text, path = "\n".join([session.text, *theirs]), session.file
        if theirs:
            path = os.path.join(session.store, f"{JOINED}{digest(os.fsencode(text))[:12]}.md")
        files[path] = text
        ours += (option, path)
    if not arguments.last(session.args, route.options) and (own := _displaced(session, route)):
        ours += (route.options[0], own)
    return Handover([*ours, *rest], files=files)


def _given_file(path: str) -> str:
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as stream:  # may be a pipe
        return stream.read()


def _displaced(session: Session, route: OptionRoute) -> str | None:
    """The file that the harness would have appended by itself, had it not been given one."""
    local = os.path.normpath(os.path.join(session.project, route.displaces_in_project))
    if probes.is_file(local) and session.trusts(session.project):
        return local
    own = os.path.join(session.folder, route.displaces)
    return own if probes.is_file(own) else None


def _by_folder(session: Session, route: FolderRoute) -> Handover:
    """An extra workspace folder, which holds an instruction file and nothing else."""
    runtime = session.runtime
    # Without a terminal the harness itself refuses to start in such a folder.
    if runtime.trust and session.at_terminal and not session.trusts(session.project):
        options = runtime.trust.options
        once = f", or add `-- {options[0]}`" if options else ""
        raise MosaicError(
            "untrusted",
            f"{runtime.name} does not trust {session.project}, so it would drop the contract. "
            f"Run `{session.link_command}`, which works in every folder, or start {runtime.name} "
            f"and trust this one{once}.",
        )
    return Handover([route.options[0], session.store, *session.args], files=_folder_files(session))


def _by_folder_list(session: Session, route: FolderListRoute) -> Handover:
    listed = os.environ.get(route.variable, "").split(",")
    theirs = [folder for folder in listed if folder and not session.is_launched(folder)]
    env = {route.variable: ",".join([session.store, *theirs])}
    return Handover(session.args, env, _folder_files(session))


def _folder_files(session: Session) -> dict[str, str]:
    """What the folder holds that a harness is given."""
    runtime = session.runtime
    if "," in session.store:
        raise MosaicError(
            "harness-settings",
            f"{runtime.name} would split {session.store} at its comma. "
            f"Run `{session.link_command}`, which needs no such folder.",
        )
    return {os.path.join(session.store, runtime.file): escape(session.text, runtime.rewrites)}


def _by_variable(session: Session, route: VariableRoute) -> Handover:
    """JSON in an environment variable, with a list of files."""
    given = settings.from_json(os.environ.get(route.variable, ""), f"${route.variable}")
    listed = given.get(route.key, [])
    if not isinstance(listed, list):
        raise MosaicError(
            "harness-settings", f"`{route.key}` in ${route.variable} must be a list. Correct it."
        )
    given[route.key] = [session.file, *(p for p in listed if not session.is_launched(str(p)))]
    return Handover(session.args, {route.variable: json.dumps(given)}, {session.file: session.text})


def _by_profile(session: Session, route: ProfileRoute) -> Handover:
    """One key of the harness's TOML settings, whose value from the user follows the contract.

    It goes in a profile, since every user of the machine can read a command line. A harness takes
    only one profile, so the user's own is copied into it.
    """
    given, rest = arguments.take(
        session.args, route.set_options, lambda value: value.split("=")[0].strip() == route.key
    )
    project = os.path.abspath(arguments.last(rest, route.cwd_options) or session.project)
    if arguments.has(rest, route.skips_settings):
        raise _no_profile(session, f"With {route.skips_settings[0]} it reads no profile")
    if local := _project_file(session, route, project):
        raise _no_profile(session, f"The `{route.key}` in {local} would take the contract's place")
    profiles, rest = arguments.take(rest, route.options)
    ours = f"mosaic-{os.path.basename(os.path.dirname(session.store))}"

    def path_of(profile: str) -> str:
        return os.path.join(session.folder, f"{profile}.{route.settings}")

    # The harness saves the choices of a session into the profile in use.
    kept = settings.read(path_of(profiles[-1] if profiles else ours))
    earlier = kept.pop(route.key, None)
    if given:
        theirs = _given_value(given[-1])
    elif profiles and earlier is not None:
        theirs = earlier
    else:
        theirs = settings.read(os.path.join(session.folder, route.settings)).get(route.key)
    contract = f"{session.text}\n{theirs}" if theirs else session.text
    text = settings.as_toml({route.key: contract, **kept})
    name = f"{JOINED}{digest(os.fsencode(text))[:12]}" if given or profiles else ours
    return Handover([route.options[0], name, *rest], files={path_of(name): text})


def _no_profile(session: Session, cause: str) -> MosaicError:
    return MosaicError(
        "harness-settings",
        f"{session.runtime.name} cannot be handed the contract in private. {cause}, and other "
        f"users can read a command line. Run `{session.link_command}`, which needs neither.",
    )


def _project_file(session: Session, route: ProfileRoute, project: str) -> str | None:
    """The project's settings, if they have the key. They outrank a profile once it is trusted."""
    if not route.project_settings:
        return None
    own = os.path.realpath(os.path.join(session.folder, route.settings))
    for folder in up_to_repository(project) or upwards(project):
        path = os.path.join(folder, route.project_settings)
        if os.path.realpath(path) != own and route.key in settings.read(path):
            return path
    return None


def _given_value(assignment: str) -> object:
    """A value from the command line is TOML, or else plain text."""
    value = assignment.partition("=")[2].strip()
    try:
        return load_toml(os.fsencode(f"value = {value}"), "", "")["value"]
    except MosaicError:
        return value
