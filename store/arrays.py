"""Derived NumPy arrays, such as a blocking index: written a piece at a time, and mapped rather than loaded."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import numpy.typing as npt
from filelock import FileLock

from records.lists import Array
from runtime.files import remove_unfinished, written_whole
from runtime.parallel import map_partitions


def has_arrays(folder: Path, names: Iterable[str]) -> bool:
    return all((folder / name).exists() for name in names)


def map_array(path: Path, kind: npt.DTypeLike, writable: bool = False) -> Array:
    if not path.stat().st_size:  # An empty file cannot be mapped.
        return np.zeros(0, kind)
    return np.asarray(np.memmap(path, kind, "r+" if writable else "r"))


def write_arrays(
    folder: Path, kinds: Mapping[str, npt.DTypeLike], pieces: Iterable[Mapping[str, Array]], ordered: Collection[str]
) -> None:
    """Each array is its pieces in a row. Those named in `ordered` are then sorted where they lie, on disk.

    A second command waits for the first, and then has nothing to do.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        remove_unfinished(folder)
        if not has_arrays(folder, kinds):
            _write(folder, kinds, pieces, ordered)


def _write(
    folder: Path, kinds: Mapping[str, npt.DTypeLike], pieces: Iterable[Mapping[str, Array]], ordered: Collection[str]
) -> None:
    with ExitStack() as whole:
        paths = {name: whole.enter_context(written_whole(folder / name)) for name in kinds}
        with ExitStack() as opened:
            files = {name: opened.enter_context(path.open("wb")) for name, path in paths.items()}
            for piece in pieces:
                for name, file in files.items():
                    file.write(np.ascontiguousarray(piece[name], kinds[name]).data)
        list(map_partitions(lambda name: map_array(paths[name], kinds[name], writable=True).sort(), ordered))
