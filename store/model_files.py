"""Trained models on disk, in skops' format: loading builds only the types on a fixed list, and runs no code."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from records.catalogs import Entity
from runtime.errors import CatalinkError, cause_of
from runtime.files import written_whole
from store.database import Store

LARGEST_MODEL = 1 << 30  # bytes, unpacked

_PLAIN_TYPES = [
    *(f"builtins.{name}" for name in ("bool", "dict", "float", "int", "list", "str", "tuple")),
    *(f"numpy.{name}" for name in ("bool", "float32", "float64", "int32", "int64", "ndarray")),
]


def model_path(store: Store, entity: Entity, classifier: str) -> Path:
    return store.home / "models" / f"{entity.catalog}_{entity.name}_{classifier}.skops"


def write_model(path: Path, contents: dict[str, Any], packed: bool = True) -> None:
    """Dense weights hardly shrink, and load faster if they are not `packed`."""
    import skops.io

    with written_whole(path) as partial:
        skops.io.dump(
            contents, partial, compression=zipfile.ZIP_DEFLATED if packed else zipfile.ZIP_STORED, compresslevel=1
        )


def read_model(path: Path, trusted: Sequence[str]) -> dict[str, Any]:
    """Plain data, and objects of the `trusted` types. Call it under `loading`."""
    import skops.io

    # skops alone would build any scikit-learn estimator, and some of those crash the process on bad arrays.
    if strangers := _types_in(path) - {*_PLAIN_TYPES, *trusted}:
        raise ValueError(f"it holds a type that no model has: {min(strangers)!r}")
    return dict(skops.io.load(path, trusted=list(trusted)))


@contextmanager
def loading(path: Path, remedy: str) -> Iterator[None]:
    try:
        yield
    except CatalinkError:
        raise
    except Exception as error:  # A damaged file can fail in any library that has a type in it.
        raise CatalinkError(f"cannot load the model {path} ({cause_of(error)}); {remedy}") from error


def _types_in(path: Path) -> set[str]:
    found = set()

    def noted(node: dict[str, Any]) -> None:
        if "__class__" in node:
            found.add(f"{node['__module__']}.{node['__class__']}")

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_MODEL:
            raise ValueError(f"it unpacks to more than {LARGEST_MODEL >> 20} MB")
        json.loads(archive.read("schema.json"), object_hook=noted)
    return found
