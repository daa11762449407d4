"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

commit_option = click.option("--commit", is_flag=True, help="Send it. Without this, only the plan is shown.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
limit_option = click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Make at most N edits.")


def entity_arguments(command: Command) -> Command:
    return click.argument("catalog")(click.argument("entity")(command))


def editing_options(command: Command) -> Command:
    sandbox = click.option("--sandbox", is_flag=True, help="Edit the sandbox item instead; 5 edits by default.")
    return commit_option(limit_option(sandbox(json_option(command))))
