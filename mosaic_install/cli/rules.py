import click


@click.group("rules")
def command() -> None:
    """Keep the owner's standing rules."""
