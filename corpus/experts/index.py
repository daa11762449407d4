"""The index of a corpus, and its file. Answering from it needs none of the libraries that built it."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from scipy import sparse

Array: TypeAlias = npt.NDArray[Any]

_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


@dataclass(frozen=True)
class Index:
    ids: list[str]
    titles: list[str]
    ignored: dict[str, int]
    names: list[list[str]]  # each author's spellings, the main one first
    keys: list[str]
    labels: list[str]
    is_topic: Array
    rarity: Array  # each term's weight in `vectors`
    written: sparse.csr_array  # authors by papers
    credit: sparse.csr_array  # papers by terms: mentions, with what flowed up from narrower terms
    vectors: sparse.csr_array  # papers by terms: TF-IDF, of length 1
    broader: sparse.csr_array  # narrower terms by broader ones
    pieces: list[str]  # runs of letters within words
    spelling: sparse.csr_array  # terms by pieces: turns a row of `vectors` into TF-IDF over pieces
    piece_rarity: Array
    spelled_lengths: Array  # of each paper's row, once turned
    themes: Array  # papers by the leading left singular vectors of `vectors`
    strengths: Array  # and their singular values

    @cached_property
    def term_numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.keys)}

    @cached_property
    def piece_numbers(self) -> dict[str, int]:
        return {piece: number for number, piece in enumerate(self.pieces)}

    def papers_of(self, author: int) -> Array:
        return self.written.indices[self.written.indptr[author] : self.written.indptr[author + 1]]

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {}
        plain: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if sparse.issparse(value):
                arrays |= {f"{field.name}.{part}": getattr(value, part) for part in _SPARSE_PARTS}
            else:
                (arrays if isinstance(value, np.ndarray) else plain)[field.name] = value
        with path.open("wb") as file:
            np.savez(file, plain=np.frombuffer(json.dumps(plain).encode(), np.uint8), **arrays)

    @classmethod
    def load(cls, path: Path) -> "Index":
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            values = json.loads(stored["plain"].tobytes())
            for name in {field.name for field in fields(cls)} - values.keys():
                if name in stored:
                    values[name] = stored[name]
                else:
                    *parts, shape = (stored[f"{name}.{part}"] for part in _SPARSE_PARTS)
                    values[name] = sparse.csr_array(tuple(parts), tuple(shape))
        return cls(**values)


def damped(counts: Array) -> Array:
    """The tenth mention of a term says less than the first."""
    return 1 + np.log(counts)
