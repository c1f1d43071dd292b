"""`init`, `add` and `upgrade`: the way from their options to a Plan."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from mosaic_install.api.boundary import Readable, StrPath, path_or_none, refuse_empty, usage
from mosaic_install.api.context import Context
from mosaic_install.api.gates import NO_GATES, Gates, gates
from mosaic_install.api.writing import carry_out
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.plan.answers import Answering
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Intent
from mosaic_install.plan.upgrade import UPGRADE, Request, plan
from mosaic_install.release import manifest as manifests
from mosaic_install.release.tables import load_toml
from mosaic_install.results.question import Question
from mosaic_install.results.report import Report
from mosaic_install.sources.naming import named
from mosaic_install.sources.origin import Fetching, SourceOptions
from mosaic_install.sources.source import open_source

__all__ = ["ADD", "INIT", "UPGRADE", "Request", "answering", "gates", "install", "source_options"]

INIT = Intent("init", "milestone", may_start=True)
ADD = Intent("add", "milestone", may_start=True)


def install(
    context: Context,
    where: SourceOptions,
    request: Request,
    dry_run: bool,
    diff: bool,
    names: Sequence[str] = (),
    demanded: Gates = NO_GATES,
) -> Report:
    """Upgrade the frameworks with these names, by default all."""
    fetching = Fetching(context.interactive, context.progress, True, context.approve)
    request = request._replace(named=bool(names))

    def planner(home: Home) -> Draft:
        chosen = named(home, names) if names else list(home.record.installs) or [""]
        if len(chosen) > 1:
            from mosaic_install.api.several import plan_several

            return plan_several(home, chosen, where, request, fetching)
        with home.focused(chosen[0]):
            source = context.source or open_source(home, where, fetching)
        return plan(home, source, request, chosen[0])

    return carry_out(context, planner, dry_run, diff, demanded)


def source_options(
    source: StrPath | None,
    ref: str | None,
    signers: StrPath | None,
    accept_moved: str | None,
    subdir: StrPath | None,
    manifest: StrPath | None,
    history: StrPath | None,
    run: str | None,
    from_version: str | None,
) -> SourceOptions:
    refuse_empty(source=source, ref=ref, signers=signers, manifest=manifest, run=run)
    return SourceOptions(
        source=path_or_none(source),
        ref=ref,
        signers=path_or_none(signers),
        accept_moved=accept_moved,
        subdir=path_or_none(subdir),
        manifest=path_or_none(manifest),
        history=path_or_none(history),
        run=run,
        from_version=from_version,
    )


def answering(
    file: Readable | None,
    settings: Mapping[str, str] | None,
    detect: bool,
    ask: Callable[[Question], str] | None,
) -> Answering:
    given = {**({} if file is None else _answers_in(file)), **(settings or {})}
    if ask is None:
        return Answering(given, detect)

    @cache  # a run that has to plan again does not ask again
    def ask_once(question: manifests.Question) -> str:
        key, secret = question.key, question.secret
        default = "" if secret and question.default is not None else question.default
        answer = ask(Question(key, question.prompt or key, default, secret))
        if not isinstance(answer, str):
            raise usage(f"ask must return text, and did not for {question.key}.")
        if answer == default and question.default:  # a secret's default was offered as ""
            return question.default
        return answer

    return Answering(given, detect, ask_once)


def _answers_in(file: Readable) -> dict[str, str]:
    from mosaic_install.api.given import name_of, read_text

    name, text = name_of(file), read_text(file)
    try:
        if text.lstrip().startswith("{"):
            values = json.loads(text)
        else:
            values = load_toml(text.encode(), name, "answer")
    except (ValueError, RecursionError) as error:
        raise MosaicError("answer", f"{name} is not valid JSON: {error}. Correct it.") from error
    for key, value in values.items():
        if type(value) not in (str, int, bool):
            raise MosaicError("answer", f"{name}: {key} must be text. Put its value in quotes.")
    return {key: v if isinstance(v, str) else json.dumps(v) for key, v in values.items()}
