"""What a company or a team adds to the contract. Each is one more framework in the home."""

from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.law.layout import (
    ORGANISATION,
    ContractLayout,
    ContractPart,
    declared_layout,
    matches_star_md,
)
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home

_NOT_POLICY = ("persona", "runtime")


class Organisation(NamedTuple):
    name: str
    """The framework's."""
    parts: list[ContractPart]
    guides: list[str]
    """The path of each guide that it ships."""


def organisations(home: Home) -> Iterator[Organisation]:
    """In the order added, which is that of their rank.

    A home has one law, so whatever law another framework declares is an organisation's.
    """
    for name, install in home.record.installs.items():
        if "contract" in install.manifest:
            layout = declared_layout(home, install)
            joins = name != home.record.main or install.is_organisation
            parts = [
                part if part.authority in _NOT_POLICY else part._replace(authority=ORGANISATION)
                for part in layout.parts
                if joins or part.authority == ORGANISATION
            ]
            if parts:
                yield Organisation(name, parts, _guides(install, layout) if joins else [])


def binding_files(home: Home, organisation: Organisation) -> list[str]:
    """The files whose shipped text has the organisation's authority."""
    parts = [part for part in organisation.parts if part.authority == ORGANISATION]
    return [
        path
        for path, entry in sorted(home.record.installs[organisation.name].files.items())
        if entry.owner != "user"
        if path in organisation.guides or any(part.covers(path) for part in parts)
    ]


def _guides(install: Install, layout: ContractLayout) -> list[str]:
    return sorted(
        path
        for path in install.files
        if layout.guides and path.startswith(f"{layout.guides}/") and matches_star_md(path)
    )
