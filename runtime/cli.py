"""What every command group shares: lazy loading, and one-line errors."""

import gc
import io
import os
import pkgutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from runtime.errors import expected_failure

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
        if cmd_name not in self._locations:
            return None
        command: click.Command = pkgutil.resolve_name(self._locations[cmd_name])
        command.short_help = command.get_short_help_str(sys.maxsize)  # Else the list of commands cuts it short.
        return command

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        if isinstance(sys.stdout, io.TextIOWrapper):  # A name that the locale cannot spell must not end a command.
            sys.stdout.reconfigure(errors="backslashreplace")
        with _failing_in_one_line(), _unwinding_when_terminated():
            return super().invoke(ctx)


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which cleans up as Ctrl-C does."""


@contextmanager
def _failing_in_one_line() -> Iterator[None]:
    try:
        yield
    except _Terminated:
        click.echo("Stopped by SIGTERM.", err=True)
        raise SystemExit(128 + signal.SIGTERM) from None
    except BrokenPipeError:
        raise
    except Exception as error:
        if message := expected_failure(error):
            raise click.ClickException(message) from error
        raise


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    process = os.getpid()

    def stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second one does not wait for the cleaning up.
        if os.getpid() != process:  # A forked worker has nothing to clean up.
            signal.raise_signal(number)
        raise _Terminated

    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
