"""Options that several `linker` commands have."""

import functools
from collections.abc import Callable
from typing import Any

import click

from linker.classifiers.registry import DEFAULT, KINDS
from linker.commands.outputs import only_replacing
from linker.options import Options
from linker.study.plan import METRICS, SEARCHES, Tuning
from runtime.options import NEW_FILE

_NAMES = ", ".join(KINDS)

classifier_option = click.option(
    "--classifier", default=DEFAULT, show_default=True, metavar="NAME", help=f"One of {_NAMES}."
)
param_option = click.option(
    "--param",
    "params",
    multiple=True,
    metavar="KEY=VALUE",
    help="A parameter of the classifier: C=10, members=lr,rf,rf,lightgbm or rf.n_estimators=100. Can be repeated.",
)
folds_option = click.option(
    "--k-folds", type=click.IntRange(2), metavar="N", default=5, show_default=True, help="Folds, by item."
)
search_option = click.option(
    "--search",
    type=click.Choice(SEARCHES, case_sensitive=False),
    help="How to tune: one parameter after another, or the whole grid.  [default: quick]",
)
metric_option = click.option(
    "--metric", type=click.Choice(METRICS, case_sensitive=False), help="What tuning aims at.  [default: f1]"
)
thesis_option = click.option(
    "--thesis", is_flag=True, help="Add the soweego thesis's measure: by pair, on its ten features."
)
links_output_option = click.option(
    "--output",
    type=NEW_FILE,
    callback=only_replacing("a links file", b"qid,tid,score"),
    help="The links file.  [default: standard output]",
)


def classifiers_option(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--classifier",
        "classifiers",
        multiple=True,
        default=[default],
        show_default=True,
        metavar="NAME|all",
        help=f"One of {_NAMES}, or all. Can be repeated.",
    )


def tuning_of(flag: str, wanted: bool, search: str | None, metric: str | None, folds: int) -> Tuning | None:
    if not wanted and (search or metric):
        raise click.UsageError(f"--search and --metric need {flag}")
    return Tuning(search or Tuning.search, metric or Tuning.metric, folds) if wanted else None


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


def precision_or_default(precision: float | None, threshold: float | None) -> float:
    if precision is not None and threshold is not None:
        raise click.UsageError("give --precision or --threshold, not both")
    return Options.precision if precision is None else precision


def decision_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that steer decisions, and hands them to the command as `options`."""

    @functools.wraps(command)
    def gathered(precision: float | None, threshold: float | None, floor: float, name_rule: bool, **rest: Any) -> None:
        command(options=Options(precision_or_default(precision, threshold), threshold, floor, name_rule), **rest)

    decorated: Callable[..., None] = gathered
    for option in reversed(_DECISION_OPTIONS):
        decorated = option(decorated)
    return decorated
