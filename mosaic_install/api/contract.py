"""`compose-contract`."""

import os

from mosaic_install.agents.contract.compose import compose, runtime_names
from mosaic_install.agents.contract.survey import survey
from mosaic_install.agents.law.precedence import Precedence, Ruling
from mosaic_install.api.boundary import usage
from mosaic_install.api.context import Context
from mosaic_install.opening.reading import reading
from mosaic_install.results.contract import Contract, PartSize, SettingValue, Stated, Void


def compose_contract(
    context: Context, runtime: str | None, mode: str, budget: int | None, explain: bool
) -> Contract:
    if budget is not None and budget < 0:
        raise usage("budget cannot be negative.")
    if runtime is None and not explain:
        known = ", ".join(reading(context.site, runtime_names))
        raise usage(f"Missing argument 'RUNTIME'. Name one of: {known}.")
    if runtime is None:
        return _settled(
            reading(context.site, lambda home: survey(home, runtime_names(home)).precedence)
        )
    limit = None if explain else budget
    composed = reading(context.site, lambda home: compose(home, runtime, mode, limit, os.curdir))
    return _settled(composed.precedence)._replace(
        runtime=runtime,
        mode=composed.mode,
        text=composed.text,
        parts=tuple(PartSize(size.name, size.bytes) for size in composed.sizes),
    )


def _settled(precedence: Precedence) -> Contract:
    settings = tuple(
        SettingValue(
            name=name,
            kind=value.setting.kind,
            default=value.setting.default,
            value=value.value,
            source=value.place,
            chosen=value.source is not None,
            outranks=tuple(map(_stated, value.outranked)),
        )
        for name, value in precedence.values.items()
    )
    rulings = precedence.rulings
    void = tuple(Void(each.place, each.entry.text, each.void) for each in rulings if each.void)
    conditional = (each for each in rulings if each.entry.conditional and not each.void)
    return Contract(settings, void, tuple(map(_stated, conditional)))


def _stated(ruling: Ruling) -> Stated:
    return Stated(ruling.place, ruling.entry.text)
