"""Vectors of words in their context, from the first layers of a frozen BERT-style model."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from records.lists import Array, offsets_of
from runtime.parallel import worker_count

_WINDOW = 128  # pieces: neighbouring sentences are read together, as each other's context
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
        # One thread to a window: threads that share a product of matrices stall each other on a busy machine.
        self._model = ctranslate2.Encoder("encoder", files=dict(files), inter_threads=worker_count(), intra_threads=1)

    def vectors(self, sentences: Sequence[Sequence[str]], advance: Callable[[float], None] | None = None) -> Array:
        """A row for each word of each sentence: the mean of its pieces' vectors."""
        words = list(chain.from_iterable(sentences))
        pieces = self._pieces(words)
        offsets = offsets_of(np.array([len(each) for each in pieces]))
        vectors = np.empty((len(words), self.width), np.float16)

        def encode(window: tuple[int, int]) -> None:
            start, end = window
            numbers = [self._opening, *chain.from_iterable(pieces[start:end]), self._closing]
            states = np.asarray(self._model.forward_batch([numbers]).last_hidden_state)[0, 1:-1]
            bounds = offsets[start : end + 1] - offsets[start]
            vectors[start:end] = np.add.reduceat(states, bounds[:-1]) / np.diff(bounds).astype(np.float32)[:, None]
            if advance:
                advance(end - start)

        with ThreadPoolExecutor(worker_count()) as pool:
            list(pool.map(encode, pairwise(self._window_bounds(sentences, offsets.tolist()))))
        return vectors

    def _pieces(self, words: list[str]) -> list[list[int]]:
        # Some models mark the start of a word by its space. A word that a model drops still needs a place.
        found = {
            word: self._tokenizer.encode(f" {word}", add_special_tokens=False).ids[:_MOST_PIECES] or [self._closing]
            for word in set(words)
        }
        return [found[word] for word in words]

    def _window_bounds(self, sentences: Sequence[Sequence[str]], offsets: list[int]) -> Iterator[int]:
        """In words. A sentence is parted only if the model has too few positions for it."""
        yield (start := 0)
        for first, end in pairwise(offsets_of(np.array([len(each) for each in sentences])).tolist()):
            if first > start and offsets[end] - offsets[start] > min(_WINDOW, self._most_pieces):
                yield (start := first)
            for word in range(first, end):
                if offsets[word + 1] - offsets[start] > self._most_pieces:
                    yield (start := word)
        yield len(offsets) - 1
