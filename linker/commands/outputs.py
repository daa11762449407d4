"""Checks that a file to be written is not one that the user still needs. They come before any work."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".tsv", ".gz")


def require_csv(output: Path) -> None:
    if output.suffix.lower() in _OTHER_FORMATS:
        raise click.UsageError(f"--output is written as CSV, so it cannot end in {output.suffix}")


def spare_inputs(output: Path, inputs: Iterable[Path | None], option: str = "--output") -> None:
    if output.is_file() and any(path and path.is_file() and output.samefile(path) for path in inputs):
        raise click.UsageError(f"{option} would replace {output}, which is an input")


def only_replacing(kind: str, opening: bytes) -> Callable[[click.Context, click.Parameter, Path | None], Path | None]:
    """For a command that reads the store, and so cannot tell which files are dumps, tables, verdicts or the store."""

    def checked(context: click.Context, option: click.Parameter, output: Path | None) -> Path | None:
        if output and output.is_file():
            with output.open("rb") as file:
                if (found := file.read(len(opening))) and found.lower() != opening:
                    raise click.UsageError(f"--output would replace {output}, which is not {kind}; move it first")
        return output

    return checked
