import click


@click.group("reasoning")
def command() -> None:
    """Show and check reasoning frameworks."""
