"""What an upgrade does to the user's policy, rules and reasoning framework."""

from mosaic_install.home.view import Home


def notes(before: Home, after: Home) -> list[str]:
    return []
