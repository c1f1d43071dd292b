"""`atomic` and `validate`: what a caller demands of a Plan before it is written."""

from typing import NamedTuple

from mosaic_install.api.boundary import usage
from mosaic_install.api.context import Progress
from mosaic_install.errors import MosaicError
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Plan


class Gates(NamedTuple):
    atomic: bool = False
    validator: tuple[str, ...] = ()

    def passed(self, draft: Draft, plan: Plan, progress: Progress) -> Plan:
        if self.atomic:
            from mosaic_install.apply.gates.atomic import refuse_new_items

            refuse_new_items(draft, plan)
        if self.validator and not plan.is_empty:
            from mosaic_install.apply.gates.validator import validate

            validate(draft.home, plan, self.validator, progress)
        return plan


NO_GATES = Gates()


def gates(atomic: bool, validate: str | None) -> Gates:
    if validate is None:
        return Gates(atomic)
    from mosaic_install.sources.programs import command_words

    words = command_words(validate, _bad)
    if not words:
        raise _bad("is empty. Give one, or leave the option out")
    return Gates(atomic, tuple(words))


def _bad(cause: str) -> MosaicError:
    return usage(f"The command for --validate {cause}.")
