"""Results, on standard output."""

import json
from collections.abc import Iterable, Sequence

import click
from rich import box
from rich.console import Console
from rich.table import Table

_UNWRAPPED_WIDTH = 10_000


def print_json(value: object) -> None:
    """In UTF-8, as JSON must be, whatever the locale."""
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, default=str).encode(errors="backslashreplace"))


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None, *, stderr: bool = False
) -> None:
    """Cells are shown as plain text, and are never cut short."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNWRAPPED_WIDTH
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(_printable(cell) for cell in row))
    if title:
        console.print(title, style="bold")
    console.print(table)


def _printable(cell: object) -> str:
    # An escape character in a name from a dump must not reach the terminal.
    return "".join(" " if ord(char) < 32 or 127 <= ord(char) < 160 else char for char in str(cell))
