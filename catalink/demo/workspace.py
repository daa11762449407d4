"""The demo's folder: never the user's workspace or database, and never a folder that holds anything else."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runtime.errors import CatalinkError
from store.database import DEMO, Store

INPUTS, WORKSPACE = "inputs", "workspace"

_MARKER = "MADE-UP.txt"
_EXPLANATION = """\
`catalink demo` wrote this folder. Every name, date, identifier and link in it is made up.
Nothing in it can be uploaded or exported. Running the demo again replaces inputs/ and workspace/.
"""


@contextmanager
def demo_workspace(folder: Path) -> Iterator[Store]:
    """An empty store marked as a demo. In the block, commands use it and none of the user's settings."""
    _clear(folder)
    (folder / INPUTS).mkdir(parents=True)
    store = Store(folder / WORKSPACE)
    store.set_fact(DEMO, True)
    users_own = {name: os.environ.pop(name) for name in list(os.environ) if name.upper().startswith("CATALINK_")}
    os.environ["CATALINK_HOME"] = str(store.home)
    try:
        yield store
    finally:
        del os.environ["CATALINK_HOME"]
        os.environ.update(users_own)


def _clear(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not _is_demo(folder):
        raise CatalinkError(f"{folder} is not empty and is not a demo; choose another place with --folder")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).write_text(_EXPLANATION, encoding="utf-8")
    for name in (INPUTS, WORKSPACE):
        if (folder / name).exists():
            shutil.rmtree(folder / name)


def _is_demo(folder: Path) -> bool:
    if not (folder / _MARKER).is_file():
        return False
    store = Store(folder / WORKSPACE)
    # A demo that was killed at once has not marked its store yet.
    return bool(store.fact(DEMO)) or not store.imports()
