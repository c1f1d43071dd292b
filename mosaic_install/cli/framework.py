"""mosaic framework: the commands for a framework's authors."""

import click


@click.group("framework")
def command() -> None:
    """Start, check and release a framework of your own."""
