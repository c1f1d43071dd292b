"""An organisation's files that are not as it shipped them, for `status` and `doctor`."""

from collections.abc import Iterator

from mosaic_install.agents.law.organisation import binding_files, organisations
from mosaic_install.checks.doctor import Finding
from mosaic_install.home.edited import classify
from mosaic_install.home.view import Home

_STATES = {"edited": "edited", "absent": "deleted", "blocked": "unreadable"}


def breaches(home: Home) -> Iterator[Finding]:
    """Whoever owns the file: keeping one's own copy does not make it the organisation's."""
    for organisation in organisations(home):
        files = home.record.installs[organisation.name].files
        for path in binding_files(home, organisation):
            if state := _STATES.get(classify(files[path], home.read(path))):
                message = (
                    f"This is {organisation.name}'s policy, and is {state}. "
                    f"To bring it back: {home.command_on('restore', path)}"
                )
                yield Finding("organisation", path, message)
