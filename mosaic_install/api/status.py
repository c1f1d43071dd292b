"""`status`."""

from mosaic_install import extensions
from mosaic_install.api.context import Context
from mosaic_install.api.items import public_items
from mosaic_install.checks.status import survey
from mosaic_install.home.reading import reading
from mosaic_install.results.status import EditedFile, LayerStamp, LinkedFile, Status


def status(context: Context, check: bool) -> Status:
    found = reading(context.root, lambda home: survey(home)._replace(links=extensions.links(home)))
    return Status(
        home=context.root,
        framework=found.name,
        version=found.version,
        available=found.available,
        why_behind=found.behind,
        layers=tuple(LayerStamp(each.name, each.stamp, each.expected) for each in found.layers),
        edited=tuple(EditedFile(f.path, f.owner, f.change, f.replaced) for f in found.edited),
        open=public_items(found.open),
        links=tuple(
            LinkedFile(link.runtime, link.path, link.state, link.reason) for link in found.links
        ),
        notes=tuple(found.notes),
        needs_user=found.needs_user if check else bool(found.open),
    )
