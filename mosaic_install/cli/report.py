"""A Report, told to a person: the outcome, what needs them, and then the rest."""

from collections.abc import Iterator, Sequence

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli.file_rows import other_files, totals, your_edits
from mosaic_install.cli.naming import by_folder, grouped, versions
from mosaic_install.cli.open_items import needs_you, still_open
from mosaic_install.cli.screen import ROWS, Part, fit, height, in_full
from mosaic_install.cli.terminal import clip, paint, plain, series, wrap
from mosaic_install.home.locate import abbreviate
from mosaic_install.results.report import Finding, FrameworkChange, LayerChange, Report, Section
from mosaic_install.system.programs import find_program

UNCHANGED = "Nothing was changed. To do this, run it again without --dry-run."

_UNNAMED = "the source's files"
_ROWS_TO_ADOPT = 44
"""A home is adopted once, and its user has more to check then."""


def as_lines(report: Report, mosaic: Mosaic, verbose: bool, ending: Sequence[str]) -> list[str]:
    opening, parts = list(_opening(report)), list(_parts(report, mosaic, verbose))
    if verbose or report.diff is not None:
        body = list(in_full(parts))
    else:
        rows = (_ROWS_TO_ADOPT if report.adopted else ROWS) - height([*opening, "", *ending])
        hint = _how_to_see_all(report)
        body, is_shortened = fit(parts, rows, [hint])
        if is_shortened:
            ending = [hint, *ending]
    if report.diff:
        body += ["", *coloured_patch(report.diff)]
    return [*opening, *body, *([""] if body and ending else []), *ending]


def _parts(report: Report, mosaic: Mosaic, verbose: bool) -> Iterator[Part]:
    """A part with no lines is left out."""
    if report.is_errand and not verbose:
        yield still_open(report.open, mosaic)
    else:
        yield needs_you(report.open, mosaic)
    yield Part("Findings", [_findings(report.findings or (), width) for width in (None, 130)])
    if report.preview:
        from mosaic_install.cli import preview

        yield from preview.warnings(report.preview, report.dry_run, report.first_install)
    yield your_edits(report)
    for section in report.sections:
        shorter = (_notable_rows(section, most) for most in (8, 4, 2, 0))
        yield Part(section.title, [_section(section), *shorter])
    yield Part("Notes", [(wrap(note, 2) for note in report.notes)])
    if report.preview:
        yield from preview.news(report.preview)
    if not report.first_install:
        forms = [_layers(report.layers), _layer_versions(report.layers), ()]
        yield Part("Layers", forms, vital=False)
    yield other_files(report)


def _opening(report: Report) -> Iterator[str]:
    named = (each for each in report.frameworks if not (report.command == "remove" and each.stays))
    changes = (_release(framework, report.command) for framework in named)
    releases = "" if report.is_errand else ", ".join(changes)
    title = " ".join(filter(None, (report.command, releases, "in", abbreviate(report.home))))
    yield paint(wrap(f"Dry run: {title}" if report.dry_run else title), bold=True)
    if report.changed and report.files:
        yield totals("Repairs on offer for " if report.offered else "", report.files)


def _release(framework: FrameworkChange, command: str) -> str:
    step = versions(framework.from_version, framework.to_version, framework.stays)
    if step and command == "rollback" and not (framework.stays or framework.to_version):
        step += " -> not installed"  # or it would read as the release that comes back
    return " ".join(filter(None, (framework.name, step))) or _UNNAMED


def _how_to_see_all(report: Report) -> str:
    if report.dry_run or report.offered or not report.changed:
        return "Add --verbose to see every file and detail."
    if report.snapshot:  # the run cannot be repeated, but its undoing can be previewed
        return "To list all that changed, add --dry-run --verbose to the command below."
    return "With --verbose, a run lists every file and detail."


def _findings(findings: Sequence[Finding], width: int | None) -> Iterator[str]:
    problems_first = sorted(findings, key=lambda finding: not finding.problem)
    groups = grouped(problems_first, lambda finding: (finding.problem, finding.message))
    for (is_problem, message), alike in groups.items():
        level = paint("problem  ", "red") if is_problem else "note     "
        paths = [abbreviate(finding.path or finding.kind) for finding in alike]
        yield series(f"  {level} ", by_folder(paths, width) if width else paths, 12)
        yield wrap(message, 12)


def _section(section: Section) -> Iterator[str]:
    yield from (wrap(line, 2) for line in section.summary)
    for row in section.rows:
        yield f"  {row.label:9} {wrap(row.text, 12).lstrip()}"
        yield from (wrap(detail, 14) for detail in row.details)


def _notable_rows(section: Section, most: int) -> Iterator[str]:
    yield from (wrap(line, 2) for line in section.summary)
    notable = [row for row in section.rows if row.notable]
    yield from (clip(f"  {row.label:9} {row.text}") for row in notable[:most])


def _layers(layers: Sequence[LayerChange]) -> Iterator[str]:
    for layer in layers:
        yield plain(f"  {_layer(layer)}")
        yield from (wrap(sentence, 4) for sentence in layer.migrations)


def _layer_versions(layers: Sequence[LayerChange]) -> Iterator[str]:
    if layers:
        yield series("  ", map(_layer, layers), 2)


def _layer(layer: LayerChange) -> str:
    return f"{layer.name} {layer.from_version or 'new'} -> {layer.to_version}"


def coloured_patch(patch: str) -> Iterator[str]:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in patch.removesuffix("\n").split("\n"):
        yield paint(plain(line.removesuffix("\r")), colours.get(line[:1]))


def closing(report: Report, mosaic: Mosaic) -> Iterator[str]:
    if not report.changed and report.open and report.command == "resolve":
        yield "Nothing was changed."
    elif not report.changed:
        yield "Nothing else to do." if report.open else "Nothing to do."
    elif report.dry_run:
        yield UNCHANGED
    else:
        if report.snapshot:
            yield plain(f"To undo this: {mosaic.command_line('rollback', report.snapshot)}")
        elif report.first_install:
            yield plain(f"Next: {mosaic.command_line('status')}")
        if report.runtimes:
            yield from ("", *_how_to_deliver(report.runtimes, mosaic))


def _how_to_deliver(runtimes: Sequence[str], mosaic: Mosaic) -> Iterator[str]:
    """The commands name a harness that this machine has, if it has any."""
    name = next(filter(find_program, runtimes), runtimes[0])
    yield wrap(f"To give these rules to an agent ({', '.join(runtimes)}):")
    yield plain(f"  For every session: {mosaic.command_line('link', name)}")
    yield plain(f"  For one session:   {mosaic.command_line('launch', name)}")
