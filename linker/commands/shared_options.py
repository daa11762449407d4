"""Options that several `linker` commands have."""

import functools
from collections.abc import Callable
from typing import Any

import click

from linker.classifiers.registry import DEFAULT
from linker.options import Options

classifier_option = click.option(
    "--classifier", default=DEFAULT, show_default=True, metavar="NAME", help="Which model."
)

_DECISION_OPTIONS = [
    click.option(
        "--precision",
        type=float,
        help=f"Precision that confident links must have.  [default: {Options.precision}]",
    ),
    click.option("--threshold", type=float, help="A fixed score for confident links, in place of --precision."),
    click.option("--floor", default=Options.floor, show_default=True, help="Under this score, an item has no match."),
    click.option("--name-rule", is_flag=True, help="A record that shares no whole name with the item scores 0."),
]


def decision_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that steer decisions, and hands them to the command as `options`."""

    @functools.wraps(command)
    def gathered(precision: float | None, threshold: float | None, floor: float, name_rule: bool, **rest: Any) -> None:
        if precision is not None and threshold is not None:
            raise click.UsageError("give --precision or --threshold, not both")
        command(
            options=Options(Options.precision if precision is None else precision, threshold, floor, name_rule),
            **rest,
        )

    decorated: Callable[..., None] = gathered
    for option in reversed(_DECISION_OPTIONS):
        decorated = option(decorated)
    return decorated
