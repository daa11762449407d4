"""Options of the commands that work on users' tables."""

from collections.abc import Callable
from pathlib import Path

import click

from linker.classifiers.registry import DEFAULT, KINDS, UNSUPERVISED
from linker.commands.outputs import require_csv, spare_inputs
from runtime.options import EXISTING_FILE, NEW_FILE

Command = Callable[..., None]


def _mapping(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    parts = [text.rpartition("=") for text in given]
    if not all(key.strip() and value.strip() for key, _, value in parts):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {key.strip(): value.strip() for key, _, value in parts}


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def check_output(output: Path, *inputs: Path | None) -> None:
    require_csv(output)
    spare_inputs(output, inputs)


column_options = _together(
    click.option(
        "--id",
        multiple=True,
        metavar="HEADER",
        help="The column of identifiers; twice for one in each table.  [default: id, or else row numbers]",
    ),
    click.option("--ignore", multiple=True, metavar="HEADER", help="A column to leave out. Can be repeated."),
    click.option(
        "--kind",
        "kinds",
        multiple=True,
        metavar="HEADER=KIND",
        callback=_mapping,
        help="What a column holds: person, title, date, address, phone, url, number, code, text and others.",
    ),
    click.option(
        "--dates",
        type=click.Choice(["day-first", "month-first"], case_sensitive=False),
        help="How to read 01/02/2000 where a column does not show it.",
    ),
    click.option(
        "--sheet",
        multiple=True,
        metavar="NAME",
        help="The sheet of a workbook; twice for one in each table.  [default: the first]",
    ),
)
align_option = click.option(
    "--align", multiple=True, metavar="LEFT=RIGHT", callback=_mapping, help="Two columns to compare. Can be repeated."
)
more_pairs_option = click.option(
    "--more-pairs",
    multiple=True,
    type=click.Choice(["random", "balanced", "hard"], case_sensitive=False),
    help="A way to make more training pairs from the labelled ones. Can be repeated.",
)
labels_option = click.option(
    "--labels", type=EXISTING_FILE, help="Known pairs: left_id,right_id and a label of 1 or 0."
)
classifier_option = click.option(
    "--classifier",
    metavar="NAME",
    help=f"One of {', '.join(KINDS)}.  [default: {DEFAULT} with enough labels, or else {UNSUPERVISED}]",
)
output_option = click.option("--output", type=NEW_FILE, required=True, help="The CSV file to write.")
