"""The arrays of an index, built again unless they are whole: one that is cut short would silently lack records."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

import numpy.typing as npt
from filelock import FileLock

from records.lists import Array
from store.arrays import map_array, write_arrays


def open_arrays(
    folder: Path,
    kinds: Mapping[str, npt.DTypeLike],
    pieces: Callable[[], Iterable[Mapping[str, Array]]],
    ordered: Collection[str],
) -> dict[str, Array]:
    """Once mapped, they outlast an import that removes the folder."""
    paths = [folder / name for name in kinds]
    if not all(map(_is_whole, paths)):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "checking"):
            if not all(map(_is_whole, paths)):
                for path in paths:
                    path.unlink(missing_ok=True)
                write_arrays(folder, kinds, pieces(), ordered)
                for path in paths:
                    _seal_of(path).touch()
    return {name: map_array(folder / name, kind) for name, kind in kinds.items()}


def _is_whole(path: Path) -> bool:
    return path.exists() and _seal_of(path).exists()


def _seal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.{path.stat().st_size}-bytes")
