"""The adapter for IMDb. A dump is known by its header."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from importer.adapters import Supply
from importer.blocks import LONGEST_RECORD, convert_blocks, head_of
from importer.imdb.datasets import DATASETS, Dataset
from importer.imdb.source import newest
from importer.tsv import parse_rows, row_blocks
from runtime.errors import CatalinkError
from runtime.files import is_compressed, open_dump

__all__ = ["identify", "newest", "read"]


def identify(path: Path) -> str:
    return _layout(path)[0].name


def read(path: Path, scratch: Path) -> Iterator[Supply]:
    dataset, columns = _layout(path)
    skipped: Counter[str] = Counter()
    yield Supply(dataset.part, _batches(path, dataset, columns, skipped), skipped)


def _layout(path: Path) -> tuple[Dataset, list[str]]:
    """The dataset, and its columns in the order of this file."""
    first_line = head_of(path).decode("utf-8-sig", "replace").lstrip().partition("\n")[0]
    header = [name.strip().lower() for name in first_line.split("\t")]
    for dataset in DATASETS:
        known = {name.lower(): name for name in dataset.columns}
        if sorted(header) == sorted(known):
            return dataset, [known[name] for name in header]
        if len(known.keys() & header) > len(known) / 2:
            unknown = [f"unknown column {name[:40]!r}" for name in header if name not in known]
            missing = [f"no column {name}" for key, name in known.items() if key not in header]
            raise CatalinkError(
                f"cannot import {path}: it has {len(header)} columns and IMDb's {dataset.name} has "
                f"{len(known)} ({', '.join([*unknown[:3], *missing]) or 'a column is repeated'})"
            )
    raise CatalinkError(
        f"cannot import {path}: its first line is not the tab-separated header of an IMDb dump "
        f"({', '.join(dataset.name for dataset in DATASETS)})"
    )


def _batches(path: Path, dataset: Dataset, columns: list[str], skipped: Counter[str]) -> Iterator[pa.Table]:
    def convert(block: bytes, bad: Counter[str]) -> pa.Table:
        return dataset.convert(parse_rows(block, columns, dataset.texts, dataset.numbers, bad), bad)

    with open_dump(path) as stream:
        lines = iter(lambda: stream.readline(LONGEST_RECORD), b"")
        next(line for line in lines if line.decode("utf-8-sig", "replace").strip())  # The header.
        blocks = row_blocks(stream, path, len(columns), sealed=is_compressed(path))
        yield from convert_blocks(convert, blocks, skipped)
