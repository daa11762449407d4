"""Files under the workspace's cache/, which can all be rebuilt from the database.

A file lives in a folder named after the tokens of the imports that it came from, so it is never stale.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from runtime.files import written_whole
from store.database import Store
from store.models import Import


def folder_for(store: Store, imports: Sequence[Import]) -> Path:
    first = imports[0]
    return _root(store) / f"{first.catalog}_{first.part}.{'-'.join(each.token for each in imports)}"


def sweep(store: Store, table_name: str) -> None:
    """Remove what came from a replaced import, and what an abandoned import of this table left."""
    current = {each.token for each in store.imports()}
    for folder in _root(store).glob("*.*"):
        name, _, joined = folder.name.partition(".")
        tokens = set(joined.split("-"))
        # Another table's folder with one unknown token may belong to an import that is still running.
        if not tokens <= current and (name == table_name or len(tokens) > 1):
            shutil.rmtree(folder, ignore_errors=True)


def remove_outdated(path: Path, pattern: str) -> None:
    """Remove the files or folders beside `path` that other software made for the same purpose."""
    for other in set(path.parent.glob(pattern)) - {path}:
        if other.is_dir():
            shutil.rmtree(other, ignore_errors=True)
        else:
            other.unlink(missing_ok=True)


@contextmanager
def batch_writer(path: Path, schema: pa.Schema) -> Iterator[Callable[[pa.Table], None]]:
    with written_whole(path) as partial, pa.ipc.new_file(partial, schema) as writer:
        yield lambda batch: writer.write_table(batch.combine_chunks())


class Columns:
    """A table on disk, read a batch at a time. It stays readable if an import replaces it meanwhile."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.parent
        self._file = pa.OSFile(str(path))
        reader = pa.ipc.open_file(self._file)
        self.schema, self.batch_count = reader.schema, reader.num_record_batches

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (self.path,)

    def batch(self, number: int, columns: Sequence[str] | None = None) -> pa.Table:
        """Of the columns asked for, those that the table has; the first column always comes too."""
        wanted = set(self.schema.names if columns is None else columns)
        fields = [position for position, name in enumerate(self.schema.names) if name in wanted or not position]
        options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        return pa.Table.from_batches([pa.ipc.open_file(self._file, options=options).get_batch(number)])

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        return (self.batch(number, columns) for number in range(self.batch_count))

    def read(self) -> pa.Table:
        return pa.concat_tables([self.schema.empty_table(), *self.batches()])


def _root(store: Store) -> Path:
    return store.home / "cache"
