"""A language's anchor dictionary: one file of arrays, mapped rather than loaded, and replaced by one rename.

The file is the arrays in a row, then a JSON header that says where each lies, the header's length, and a signature.
"""

import json
import re
import shutil
from collections.abc import Mapping
from enum import IntFlag
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from records import lists
from records.lists import Array
from runtime.errors import CatalinkError
from runtime.files import flush_to_disk
from store.arrays import map_array
from store.database import Store

FORMAT = 1
TYPES = (None, "PER", "ORG", "LOC", None)
# The last of the types: a work, an event, a species or the like.
OTHER_TYPE = 4

_SIGNATURE = b"catalink anchors"
_ALIGNMENT = 8


class Naming(IntFlag):
    """Why a name stands for a page, apart from links."""

    TITLE = 1
    SHORT_TITLE = 2  # the title without "(film)" or ", Texas"
    REDIRECT = 4
    LISTED = 8  # on the disambiguation page of that name


class Trait(IntFlag):
    IN_DUMP = 1  # else only links tell of the page, as happens with a part of a dump
    COMMON_NOUN = 2  # its own text writes its title in lower case


# An array `x_ends` gives, for each row, where its values in `x` end. They start where those of the row before end.
ARRAYS = {
    # One row for each page, in the order of the titles' hashes.
    "titles": "u1",
    "titles_ends": "<i8",
    "summaries": "u1",
    "summaries_ends": "<i8",
    "qids": "<u4",
    "types": "u1",
    "traits": "u1",
    "languages": "<u2",
    "title_keys": "<u8",
    "incoming": "<u4",
    "incoming_lower": "<u4",  # of those links, the ones in lower case
    "sources": "<i4",  # some of the pages that link here
    "sources_ends": "<i8",
    "words": "<u4",  # the page's most telling words, in the order of the dump
    "word_starts": "<i8",
    "word_counts": "u1",
    # One row for each name, in the order of the keys.
    "names": "<u8",
    "links": "<u4",
    "linking_pages": "<u4",
    "holding_pages": "<u4",
    "candidates": "<i4",  # pages, the most linked first
    "candidates_ends": "<i8",
    "candidate_links": "<u4",
    "candidate_namings": "u1",
    # The names again, without regard to case or accents.
    "loose_names": "<u8",
    "loose_rows": "<i4",
    # A sample of pages to learn from, with all their links, and on how many of them each word is found.
    "sample_pages": "<i4",
    "sample_texts": "u1",
    "sample_texts_ends": "<i8",
    "sample_names": "<u8",
    "sample_names_ends": "<i8",
    "sample_targets": "<i4",  # -1 for no page
    "sample_lower": "u1",
    "sample_starts": "<i4",  # in bytes; -1 for a link outside the running text
    "sample_stops": "<i4",
    "vocabulary": "<u4",
    "vocabulary_pages": "<u4",
}


def language_code(given: str) -> str:
    code = given.strip().lower().replace("_", "-")
    if not re.fullmatch(r"simple|[a-z]{2,3}(-[a-z]{1,9}){0,2}", code):
        raise CatalinkError(
            f"{given!r} is not the code of a Wikipedia, such as en, es or zh; "
            "give one that `importer import wikipedia --language CODE` has imported or can import"
        )
    return code


def dictionary_path(store: Store, language: str) -> Path:
    return store.home / "wikipedia" / f"{language_code(language)}.anchors"


def imported_languages(store: Store) -> list[str]:
    return sorted(path.stem for path in (store.home / "wikipedia").glob("[a-z]*.anchors"))


class Dictionary:
    """It stays readable if an import replaces it meanwhile. `facts` describe the import."""

    def __init__(self, store: Store, language: str) -> None:
        self.language, self.path = language_code(language), dictionary_path(store, language)
        remedy = f"run `importer import wikipedia --language {self.language}`"
        if not self.path.exists():
            others = ", ".join(imported := imported_languages(store))
            if (base := self.language.partition("-")[0]) in imported:  # There is no en-us, but there is zh-yue.
                remedy = f"give --language {base}, or if {self.language} is a Wikipedia of its own, {remedy}"
            raise CatalinkError(
                f"no Wikipedia is imported for {self.language}{others and f' (only for {others})'}; {remedy}"
            )
        try:
            self._stamp = self._current_stamp()
            self.facts, self._arrays = _read(map_array(self.path, np.uint8))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CatalinkError(f"{self.path} is damaged, or of another version of catalink; {remedy}") from error

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    def is_current(self) -> bool:
        try:
            return self._current_stamp() == self._stamp
        except OSError:
            return False

    def spans(self, name: str, rows: Array) -> tuple[Array, Array]:
        """The positions of these rows' values, and how many each row has."""
        ends = self[f"{name}_ends"]
        starts = np.where(rows > 0, ends[rows - 1], 0)
        sizes = ends[rows] - starts
        return lists.ranges(starts, sizes), sizes

    def span(self, name: str, row: int) -> slice:
        ends = self[f"{name}_ends"]
        return slice(ends[row - 1] if row else 0, ends[row])

    def text(self, name: str, row: int) -> str:
        return self[name][self.span(name, row)].tobytes().decode()

    def texts(self, name: str, rows: Array) -> pa.Array:
        places, sizes = self.spans(name, rows)
        offsets = lists.offsets_of(sizes).astype(np.int32)
        return pa.StringArray.from_buffers(len(rows), pa.py_buffer(offsets), pa.py_buffer(self[name][places]))

    def _current_stamp(self) -> tuple[int, int, int]:
        stat = self.path.stat()
        return stat.st_ino, stat.st_size, stat.st_mtime_ns


def _read(content: Array) -> tuple[dict[str, Any], dict[str, Array]]:
    ending = content[-len(_SIGNATURE) - 8 :].tobytes()
    header = json.loads(content[-len(ending) - int.from_bytes(ending[:8], "little") : -len(ending)].tobytes())
    if ending[8:] != _SIGNATURE or header["format"] != FORMAT or header["size"] > len(content):
        raise ValueError("not a dictionary of this format")
    return header["facts"], {name: content[slice(*header["arrays"][name])].view(kind) for name, kind in ARRAYS.items()}


class DictionaryWriter:
    """Gathers the arrays a piece at a time, in a scratch folder on the dictionary's own file system."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._sizes = folder, dict.fromkeys(ARRAYS, 0)
        for name in ARRAYS:
            (folder / name).touch()

    def add(self, **pieces: Array) -> None:
        for name, piece in pieces.items():
            with (self.folder / name).open("ab") as file:
                file.write(np.ascontiguousarray(piece, ARRAYS[name]).data)
            self._sizes[name] += len(piece)

    def add_rows(self, name: str, values: Array, sizes: Array) -> None:
        self.add(**{f"{name}_ends": self._sizes[name] + np.cumsum(sizes), name: values})

    def size(self, name: str) -> int:
        return self._sizes[name]

    def written(self, name: str) -> Array:
        return map_array(self.folder / name, ARRAYS[name])

    def publish(self, path: Path, facts: Mapping[str, Any]) -> None:
        whole, places = self.folder / "whole", {}
        with whole.open("wb") as file:
            for name in ARRAYS:
                start = file.tell()
                with (self.folder / name).open("rb") as piece:
                    shutil.copyfileobj(piece, file)
                places[name] = start, file.tell()
                file.write(bytes(-file.tell() % _ALIGNMENT))
            header = json.dumps({"format": FORMAT, "size": file.tell(), "arrays": places, "facts": facts}).encode()
            file.write(header + len(header).to_bytes(8, "little") + _SIGNATURE)
        flush_to_disk(whole)
        whole.replace(path)
