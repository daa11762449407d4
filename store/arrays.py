"""Derived NumPy arrays, such as a blocking index, kept beside the columns that they came from."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from records.lists import Array
from runtime.files import written_whole


def kept_arrays(folder: Path, names: Sequence[str], build: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """The named arrays, mapped from disk. `build` makes them all if any is absent."""
    paths = {name: folder / f"{name}.npy" for name in names}
    if all(path.exists() for path in paths.values()):
        return {name: np.asarray(np.load(path, mmap_mode="r")) for name, path in paths.items()}
    arrays = build()
    for name, path in paths.items():
        with written_whole(path) as partial:
            np.save(partial, arrays[name], allow_pickle=False)
    return arrays
