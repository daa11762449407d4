"""Arguments and options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from runtime.options import json_option

Command = TypeVar("Command", bound=Callable[..., Any])


commit_option = click.option("--commit", is_flag=True, help="Send it. Without this, only the plan is shown.")
limit_option = click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Make at most N edits.")


def entity_arguments(command: Command) -> Command:
    return click.argument("catalog")(click.argument("entity")(command))


def editing_options(command: Command) -> Command:
    sandbox = click.option("--sandbox", is_flag=True, help="Edit the sandbox item instead; 5 edits by default.")
    return commit_option(limit_option(sandbox(json_option(command))))
