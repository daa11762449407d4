"""What every command group shares: lazy loading, and one-line errors."""

import gc
import io
import pkgutil
import sys
from typing import Any

import click

from runtime.errors import CatalinkError, cause_of

# At Python's default, the collector takes a good part of the time that the libraries need to load.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Commands(click.Group):
    """A group whose subcommands are given as "module:name" and imported on use.

    `--help` imports them all, so a command's module leaves heavy imports to the command's body.
    """

    def __init__(self, name: str, summary: str, commands: dict[str, str]) -> None:
        super().__init__(name, help=summary, context_settings={"help_option_names": ["-h", "--help"]})
        self._locations = commands
        click.version_option(package_name="catalink")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._locations)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        location = self._locations.get(cmd_name)
        return pkgutil.resolve_name(location) if location else None

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        if isinstance(sys.stdout, io.TextIOWrapper):  # A name that the locale cannot spell must not end a command.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except CatalinkError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(where + cause_of(error)) from error
