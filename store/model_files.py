"""Trained models on disk, in skops' format: loading builds only the types on a fixed list, and runs no code."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from records.catalogs import Entity
from runtime.errors import CatalinkError, cause_of
from runtime.files import written_whole
from store.database import Store


def model_path(store: Store, entity: Entity, classifier: str) -> Path:
    return store.home / "models" / f"{entity.catalog}_{entity.name}_{classifier}.skops"


def write_model(path: Path, contents: dict[str, Any]) -> None:
    import skops.io

    with written_whole(path) as partial:
        skops.io.dump(contents, partial, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def read_model(path: Path, trusted: Sequence[str], remedy: str) -> dict[str, Any]:
    import skops.io

    try:
        return dict(skops.io.load(path, trusted=list(trusted)))
    except Exception as error:  # A damaged file can fail in any library that has a type in it.
        raise CatalinkError(f"cannot load the model {path} ({cause_of(error)}); {remedy}") from error
