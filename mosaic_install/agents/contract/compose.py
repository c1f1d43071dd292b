"""The one composer behind every launch path."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.contract import sections
from mosaic_install.agents.contract.guides import Guide, mapped, named, read_guides
from mosaic_install.agents.contract.own_files import undelivered
from mosaic_install.agents.contract.sections import ContractSection
from mosaic_install.agents.contract.survey import ContractSurvey, survey
from mosaic_install.agents.inline import code
from mosaic_install.agents.law.documents import gather, spelled
from mosaic_install.agents.law.layout import ORGANISATION, layout_of, runtimes_table
from mosaic_install.agents.law.precedence import Precedence, Ruling
from mosaic_install.agents.reasoning.binding import binding
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.plan.items import open_items

MODES = ("max", "low", "nano")


class Size(NamedTuple):
    name: str
    bytes: int


class Contract(NamedTuple):
    text: str
    mode: str
    """How the guides are given, which a budget can make less than was asked for."""
    sizes: list[Size]
    precedence: Precedence


def runtime_names(home: Home) -> list[str]:
    """The runtimes that the framework declares, or that the home has notes for."""
    install = home.installed()
    names = set(runtimes_table(install))
    for part in layout_of(home).parts:
        if part.per_runtime:
            folder = part.path.partition("/*/")[0]
            shipped = (path[len(folder) + 1 :].partition("/")[0] for path in install.files)
            names.update(name for name in shipped if part.path_for(name) in install.files)
            for name in set(home.names(folder)) - names:
                if home.has(spelled(home, part.path_for(name))):
                    names.add(name)
    return sorted(names)


def compose(
    home: Home,
    runtime: str,
    mode: str = "low",
    budget: int | None = None,
    project: str | None = None,
) -> Contract:
    """The contract, in at most `budget` bytes. Only the guides give way to a budget.

    `project` is the folder that the agent works in, whose reasoning frameworks then count.
    """
    if runtime not in (known := runtime_names(home)):
        way = f"Name one of: {', '.join(known)}." if known else "This framework has none."
        raise MosaicError("unknown-runtime", f"There is no runtime `{runtime}`. {way}")
    found = survey(home, [runtime])
    resident = list(_resident(home, found, project))
    guides = read_guides(home, found.layout)
    organisations = [*dict.fromkeys(d.organisation for d in found.documents if d.organisation)]

    def written(shown: str, limit: int) -> Contract:
        cut = budget is not None and (shown != mode or limit < len(guides))
        parts = [*resident, *_guides(guides, found.layout.guides, shown, limit, cut)]
        parts = [part for part in parts if part.body]
        divider = _divider(parts)
        texts = [
            sections.preamble(home.root, runtime, divider, organisations),
            *(p.written(divider) for p in parts),
        ]
        texts[-1] = texts[-1].removesuffix("\n")
        names = ["Preamble", *(part.name for part in parts)]
        sizes = [Size(name, len(text.encode())) for name, text in zip(names, texts, strict=True)]
        return Contract("".join(texts), shown, sizes, found.precedence)

    smallest = None
    for shown, limit in _ever_smaller(mode, len(guides)):
        contract = written(shown, limit)
        if budget is None or _total(contract) <= budget:
            return contract
        smallest = min(smallest or contract, contract, key=_total)
    assert smallest and budget is not None
    raise _over_budget(home, smallest, runtime, budget)


def runtime_notes(home: Home, runtime: str) -> str:
    """Only the parts that are particular to a runtime, for a file that two harnesses read."""
    found, common = survey(home, [runtime]), gather(home, layout_of(home)).documents
    own = [document for document in found.documents if document not in common]
    parts = [sections.of_document(each, found.precedence.void) for each in own]
    return "".join(part.written(_divider(parts)) for part in parts if part.body).removesuffix("\n")


def _resident(home: Home, found: ContractSurvey, project: str | None) -> Iterator[ContractSection]:
    bound = binding(found.documents)
    void: dict[str, list[Ruling]] = {}
    for ruling in found.precedence.void:
        void.setdefault(ruling.path, []).append(ruling)
    for document in found.documents:
        if document is found.gathered.rules:
            yield sections.of_rules(found, document.path)
        else:
            yield sections.of_document(document, void.get(document.path, ()))
        if bound and bound.path == document.path and not document.edits:
            from mosaic_install.agents.reasoning.frameworks import catalogue, resolve

            places = catalogue(home, found.layout, project)
            yield sections.of_reasoning(resolve(home, places, bound))
    yield from sections.of_settings(found.precedence)
    not_loaded = undelivered(home, found.layout, found.gathered)
    yield from sections.of_absences(home.site, found.gathered.deleted, not_loaded, open_items(home))


def _ever_smaller(mode: str, guides: int) -> Iterator[tuple[str, int]]:
    """Each way to give the guides, with how many of them are listed."""
    yield from ((each, guides) for each in MODES[MODES.index(mode) :])
    while guides:
        guides = guides * 3 // 4
        yield "nano", guides


def _guides(
    guides: list[Guide], folder: str | None, mode: str, limit: int, cut: bool
) -> Iterator[ContractSection]:
    if not guides:
        return
    opening = {
        "max": "Each guide follows in full.",
        "low": "Their text is left out. Read one when its trigger applies.",
        "nano": "Their text and triggers are left out. Open one before work that it may cover.",
    }[mode]
    if any(guide.has_unreviewed_text for guide in guides):
        opening += f" {sections.UNREVIEWED_FORCE}"
    if cut:
        opening += " They were shortened to fit the budget."
    lines = [mapped(guide) if mode == "low" else named(guide) for guide in guides]
    others = (guide for guide in guides if not guide.path.startswith(f"{folder}/"))
    folders = (folder, *(g.path.rpartition("/")[0] for g in others if g.author == ORGANISATION))
    where = ", ".join(code(f"{each}/") for each in dict.fromkeys(folders) if each)
    lines = sections.shortened(lines, f"see {where}", limit)
    yield ContractSection("Guides", None, "\n".join([opening, "", *lines]))
    if mode == "max":
        yield from (sections.of_document(each) for guide in guides for each in guide.documents)


def _divider(parts: list[ContractSection]) -> str:
    """A mark that opens no line of any part, so that no text can pose as another part."""
    runs = (
        run
        for part in parts
        if "=====" in part.body
        for run in re.findall(r"(?m)^[ \t]*(={5,}+)[ \t]*\S", part.body)
    )
    return max(runs, default="====") + "="


def _total(contract: Contract) -> int:
    return sum(size.bytes for size in contract.sizes)


def _over_budget(home: Home, contract: Contract, runtime: str, budget: int) -> MosaicError:
    sizes = sorted(contract.sizes, key=lambda size: -size.bytes)
    listed = ", ".join(f"{name} {size}" for name, size in sizes[: sections.LIST_LIMIT])
    if rest := sizes[sections.LIST_LIMIT :]:
        explain = home.command("compose-contract", runtime, "--explain")
        listed += (
            f", and {len(rest)} more parts {sum(size.bytes for size in rest)} "
            f"(`{explain}` lists all)"
        )
    return MosaicError(
        "budget",
        f"What must be resident takes {_total(contract)} bytes, over the budget of {budget}: "
        f"{listed}. Raise the budget, or shorten your files.",
    )
