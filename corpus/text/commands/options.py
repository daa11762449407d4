"""What `annotate` and `evaluate` share."""

import click

linker_option = click.option(
    "--linker",
    "method",
    type=click.Choice(["ranker", "frequent"], case_sensitive=False),
    default="ranker",
    show_default=True,
    help="`frequent` is the baseline: a name's most frequent target.",
)
