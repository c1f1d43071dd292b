"""`status`."""

from mosaic_install import extensions
from mosaic_install.api.context import Context
from mosaic_install.api.items import public_items
from mosaic_install.checks.status import survey
from mosaic_install.opening.reading import reading
from mosaic_install.results.status import (
    EditedFile,
    FrameworkStanding,
    LayerStamp,
    LinkedFile,
    Status,
)


def status(context: Context, check: bool) -> Status:
    found = reading(
        context.site,
        lambda home: survey(home)._replace(
            links=extensions.links(home), breaches=tuple(extensions.breaches(home))
        ),
    )
    frameworks = found.frameworks
    lone = frameworks[0] if len(frameworks) == 1 else None

    def about(name: str | None, text: str) -> str:
        return text if lone else f"{name}: {text}"

    reasons = (about(each.name, each.behind) for each in frameworks if each.behind)
    return Status(
        home=context.root,
        state_dir=context.site.state,
        framework=lone.name if lone else None,
        version=lone.version if lone else None,
        available=lone.available if lone else None,
        why_behind=" ".join(reasons) or None,
        frameworks=tuple(
            FrameworkStanding(
                each.name, each.version, each.available, bool(each.behind), each.held_back
            )
            for each in frameworks
        ),
        layers=tuple(
            LayerStamp(layer.name, layer.stamp, layer.expected, None if lone else each.name)
            for each in frameworks
            for layer in each.layers
        ),
        edited=tuple(
            EditedFile(
                file.path, file.owner, file.change, file.replaced, None if lone else each.name
            )
            for each in frameworks
            for file in each.edited
        ),
        open=public_items(found.open),
        links=tuple(
            LinkedFile(link.runtime, link.path, link.state, link.reason) for link in found.links
        ),
        notes=(
            *(about(each.name, note) for each in frameworks for note in each.notes),
            *found.breaches,
            *filter(None, [found.pulled_removal]),
        ),
        needs_user=found.needs_user if check else bool(found.open),
    )
