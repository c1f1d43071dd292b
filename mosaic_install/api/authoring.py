"""`framework new`, `framework release` and `framework lint`. Each imports only its own work."""

import os

from mosaic_install.api.boundary import Readable
from mosaic_install.authoring.framework import open_framework
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.results.authoring import LintFinding, LintReport, NewFramework, RecordedRelease


def start_framework(
    folder: str, name: str | None, version: str, organisation: bool, dry_run: bool
) -> NewFramework:
    from mosaic_install.authoring.starter import plan_starter, write_starter

    starter = plan_starter(folder, name, version, organisation)
    if not dry_run:
        write_starter(starter)
    return NewFramework(
        dry_run=dry_run,
        manifest=os.path.join(starter.folder, MANIFEST),
        text=starter.manifest,
        installs=tuple(starter.installs),
        left_out=tuple(starter.left_out),
        history=starter.history,
        migrations=starter.migrations,
    )


def record_release(folder: str, dry_run: bool) -> RecordedRelease:
    from mosaic_install.authoring.recording import plan_recording
    from mosaic_install.authoring.saving import save_folder

    recording = plan_recording(open_framework(folder))
    if recording.files and not dry_run:
        save_folder(recording.place, recording.files)
    files = tuple(sorted(recording.files))
    return RecordedRelease(dry_run, recording.version, recording.place, recording.previous, files)


def lint_framework(folder: str, deny: Readable | None) -> LintReport:
    from mosaic_install.api.given import read_text
    from mosaic_install.authoring.lint.findings import lint
    from mosaic_install.extensions import lints

    lines = [] if deny is None else read_text(deny).split("\n")
    source = open_framework(folder)
    found = lint(source, [line for line in lines if line.strip()], lints(source.release))
    findings = tuple(LintFinding(f.check, f.path, f.line, f.message) for f in found)
    return LintReport(source.release.tree.name, len(source.release.files), findings)
