"""The user's own arguments to a harness. Whatever follows `--` is text, and no option."""

from collections.abc import Callable, Collection, Sequence


def has(args: Sequence[str], names: Collection[str]) -> bool:
    return any(arg in names for arg in args[: _end(args)])


def first_given(args: Sequence[str], names: Sequence[str]) -> str | None:
    """The first of these options and subcommands that is given. A subcommand leads the rest."""
    options = {arg.partition("=")[0] for arg in args[: _end(args)] if arg.startswith("-")}
    return next((name for name in names if name in options or name in args[:1]), None)


def last(args: Sequence[str], names: Collection[str]) -> str | None:
    values, _ = take(args, names)
    return values[-1] if values else None


def take(
    args: Sequence[str], names: Collection[str], wanted: Callable[[str], bool] = lambda _: True
) -> tuple[list[str], list[str]]:
    """The values given to an option under any of its names, and the other arguments."""
    values: list[str] = []
    rest: list[str] = []
    index, end = 0, _end(args)
    while index < end:
        value, width = _value(args[index : min(index + 2, end)], names)
        if value is not None and wanted(value):
            values.append(value)
        else:
            rest += args[index : index + width]
        index += width
    return values, [*rest, *args[end:]]


def _value(pair: Sequence[str], names: Collection[str]) -> tuple[str | None, int]:
    """The value in `--name VALUE`, `--name=VALUE` or `-nVALUE`, and how many words that takes."""
    arg = pair[0]
    if arg in names:
        return (pair[1], 2) if len(pair) == 2 else (None, 1)
    name, equals, value = arg.partition("=")
    if equals and name in names:
        return value, 1
    return arg[2:] if arg[:2] in names else None, 1


def _end(args: Sequence[str]) -> int:
    return args.index("--") if "--" in args else len(args)
