"""Word vectors from a text file in GloVe's format, or word2vec's and fastText's, which add a first line."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import safetensors.numpy

from records.lists import Array
from runtime.errors import CatalinkError
from runtime.files import open_dump
from runtime.progress import note
from runtime.skipped import describe_skipped, refuse_if_mostly_bad

MOST_WORDS, WIDEST = 400_000, 1024  # Such files list the commonest words first.

_LONGEST_LINE = 1 << 16
_LARGEST_VALUE = 1e4


class WordVectors:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._rows = {word: row for row, word in enumerate(json.loads(files["words.json"]), 1)}
        self._table = safetensors.numpy.load(files["vectors.safetensors"])["vectors"]
        self.width: int = self._table.shape[1]

    def vectors(self, sentences: Sequence[Sequence[str]], advance: Callable[[float], None] | None = None) -> Array:
        """A row for each word of each sentence; zeros for a word that the file lacks."""
        rows = self._rows
        return self._table[[rows.get(word) or rows.get(word.lower(), 0) for word in chain.from_iterable(sentences)]]


def converted(path: Path) -> dict[str, bytes]:
    """The files of `WordVectors`."""
    vectors: dict[str, Array] = {}
    skipped: Counter[str] = Counter()
    width = 0
    with open_dump(path) as file:
        while len(vectors) < MOST_WORDS and (line := file.readline(_LONGEST_LINE)):
            cells = line.split()
            if not cells or (not width and len(cells) == 2):
                continue
            vector = _vector(cells[-width:] if width else cells[1:])
            if vector is None or len(cells) <= max(width, 2) or len(vector) > WIDEST:
                skipped["lines that are no word with its vector"] += 1
                if skipped.total() > len(vectors) + 100:
                    break
            else:
                width = len(vector)
                vectors.setdefault(b" ".join(cells[:-width]).decode("utf-8-sig", "replace"), vector)
    if not vectors:
        raise CatalinkError(f"{path} is not in GloVe's format: a word a line, then its 2 to {WIDEST} numbers")
    refuse_if_mostly_bad(path, len(vectors), skipped)
    if skipped:
        note(f"Skipped in {path}: {describe_skipped(skipped)}.")
    table = np.stack([np.zeros(width, np.float16), *vectors.values()])
    return {
        "words.json": json.dumps([*vectors]).encode(),
        "vectors.safetensors": safetensors.numpy.save({"vectors": table}),
    }


def _vector(cells: list[bytes]) -> Array | None:
    try:
        vector = np.array(cells, np.float64)
    except ValueError:
        return None
    return vector.astype(np.float16) if (np.abs(vector) < _LARGEST_VALUE).all() else None
