"""A corpus's index in the workspace, keyed by all that it came from, so that it is never stale."""

from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from corpus.experts.index import Index
from linker.software import software
from runtime.errors import CatalinkError
from runtime.fingerprints import fingerprint, of_code, of_content
from runtime.progress import note
from runtime.settings import General, workspace

if TYPE_CHECKING:
    from store.database import Store
    from store.models import Import

_LIBRARIES = ("bibtexparser", "faker", "pylatexenc", "pystemmer")
_INDEXES_KEPT = 5


def open_index(path: Path) -> Index:
    """The stored index of this file of papers, built first if there is none."""
    if not path.is_file():
        raise CatalinkError(f"cannot read {path}: papers must be in a file, not in a folder or a pipe")
    catalogs, content = _catalogs(), of_content(path)
    tokens = [stored.token for _, stored in catalogs]
    key = fingerprint(content, path.suffixes, tokens, software(), of_code("corpus/experts"), *map(version, _LIBRARIES))
    file = workspace() / "cache" / "experts" / f"{key}.npz"
    with suppress(OSError, EOFError, ValueError, KeyError, BadZipFile, NotImplementedError):  # Absent or damaged.
        return Index.load(file)
    index = _build(path, catalogs)
    if of_content(path) != content:
        raise CatalinkError(f"{path} changed while it was being read; try again")
    try:
        _keep(index, file)
    except CatalinkError as error:  # The answer needs no room on the disk.
        note(f"The index is not kept: {error}.")
    return index


def _catalogs() -> list[tuple["Store", "Import"]]:
    """The imported records. A workspace that has no store is not given one."""
    if not General.load().db and not any(workspace().glob("*.sqlite")):
        return []
    from store.database import open_store
    from store.row_models import Record

    store = open_store()
    return [
        (store, each) for each in store.imports() if each.row_model == Record.__tablename__ and each.part != "works"
    ]


def _build(path: Path, catalogs: list[tuple["Store", "Import"]]) -> Index:
    from corpus.experts import known_names
    from corpus.experts.building import build_index
    from corpus.experts.papers import read_papers

    papers, ignored = read_papers(path)
    known = known_names.from_packages()
    for store, stored in catalogs:
        known |= known_names.from_catalog(store, stored)
    return build_index(papers, known, ignored)


def _keep(index: Index, file: Path) -> None:
    from runtime.files import written_whole

    with written_whole(file) as partial:
        index.save(partial)
    with suppress(FileNotFoundError):  # Another command is clearing up too.
        for old in sorted(file.parent.glob("[!.]*.npz"), key=lambda each: each.stat().st_mtime)[:-_INDEXES_KEPT]:
            old.unlink()
