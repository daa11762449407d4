"""Vectors of words in their context, from the first layers of a frozen BERT-style model."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, pairwise

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from records.lists import Array, offsets_of
from runtime.parallel import map_partitions, worker_count

_BATCH = 400  # pieces
_MOST_PIECES = 8  # of one word


class Encoder:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        shape = json.loads(files["shape.json"])
        self.width: int = shape["width"]
        tokenizer = Tokenizer.from_str(files["tokenizer.json"].decode())
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._opening, *_, self._closing = self._tokenizer.encode("").ids
        self._most_pieces = shape["positions"] - 2
        # One thread to a batch: threads that share a product of matrices stall each other on a busy machine.
        self._model = ctranslate2.Encoder("encoder", files=dict(files), inter_threads=worker_count(), intra_threads=1)

    def vectors(self, sentences: Sequence[Sequence[str]], advance: Callable[[float], None] | None = None) -> Array:
        """A row for each word of each sentence: the mean of its pieces' vectors."""
        words = list(chain.from_iterable(sentences))
        pieces = self._pieces(words)
        offsets = offsets_of(np.array([len(each) for each in pieces]))
        vectors = np.empty((len(words), self.width), np.float16)

        def encode(batch: list[list[int]]) -> None:
            numbers = [[self._opening, *chain.from_iterable(pieces[start:end]), self._closing] for start, end in batch]
            states = np.asarray(self._model.forward_batch(numbers).last_hidden_state)
            for (start, end), rows in zip(batch, states, strict=True):
                bounds = offsets[start : end + 1] - offsets[start] + 1
                sums = np.add.reduceat(rows[: bounds[-1]], bounds[:-1])
                vectors[start:end] = sums / np.diff(bounds).astype(np.float32)[:, None]
                if advance:
                    advance(end - start)

        parts = np.array(list(pairwise(self._bounds(sentences, offsets.tolist()))))
        for _ in map_partitions(encode, _batches(parts, offsets[parts[:, 1]] - offsets[parts[:, 0]])):
            pass
        return vectors

    def _pieces(self, words: list[str]) -> list[list[int]]:
        # Some models mark the start of a word by its space. A word that a model drops still needs a place.
        found = {
            word: self._tokenizer.encode(f" {word}", add_special_tokens=False).ids[:_MOST_PIECES] or [self._closing]
            for word in set(words)
        }
        return [found[word] for word in words]

    def _bounds(self, sentences: Sequence[Sequence[str]], offsets: list[int]) -> Iterator[int]:
        """In words. Each sentence is read alone, and in parts if the model has too few positions for it."""
        for start, end in pairwise(offsets_of(np.array([len(each) for each in sentences])).tolist()):
            yield start
            for word in range(start, end):
                if offsets[word + 1] - offsets[start] > self._most_pieces:
                    yield (start := word)
        yield len(offsets) - 1


def _batches(parts: Array, sizes: Array) -> list[list[list[int]]]:
    """Parts of like size together, in batches that give every thread the same work."""
    order, workers = np.argsort(sizes, kind="stable"), worker_count()
    count = workers * -(-sizes.sum() // (workers * _BATCH))
    numbers = (np.cumsum(sizes[order]) - sizes[order] / 2) * count // sizes.sum()
    return [batch.tolist() for batch in np.split(parts[order], np.flatnonzero(np.diff(numbers)) + 1)]
