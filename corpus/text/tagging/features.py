"""The network's inputs: arrays with a row for each token, and batches of passages gathered from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex

from corpus.text.tagging.passages import Passage
from corpus.text.tagging.settings import is_chinese
from records.lists import Array, offsets_of

CHARACTERS = 14  # of a longer word, the two ends
CAPITALS = 3
COLUMNS = ("pos", "entities")
UNKNOWN = 0  # the number of a rare, new or missing value

_MOST_VALUES, _SPECIAL_TOKENS = 30_000, 32
_DIGIT = regex.compile(r"\d")


class Features:
    """`vocabularies` lists the known values of each input that the network has."""

    def __init__(self, vocabularies: dict[str, list[str]]) -> None:
        self.vocabularies = vocabularies
        self._numbers = {name: {value: at for at, value in enumerate(each, 1)} for name, each in vocabularies.items()}

    @classmethod
    def learnt(cls, passages: Sequence[Passage], language: str) -> "Features":
        forms = [passage.forms for passage in passages]
        vocabularies = {
            "words": _frequent(map(_word, chain.from_iterable(forms))),
            "characters": _frequent(chain.from_iterable(chain.from_iterable(forms))),
            "special": _frequent(chain.from_iterable(map(_neighbours, passages, forms)))[:_SPECIAL_TOKENS],
        }
        for name in COLUMNS:
            if values := _frequent(value for passage in passages for value in passage.column(name)):
                vocabularies[name] = values
        if is_chinese(language):
            vocabularies["boundaries"] = _frequent(chain.from_iterable(map(_boundaries, passages)))
        return cls(vocabularies)

    def arrays(self, passages: Sequence[Passage], forms: Sequence[Sequence[str]]) -> dict[str, Array]:
        places: dict[str, int] = {}
        rows = np.array([places.setdefault(form, len(places)) for form in chain.from_iterable(forms)])
        words = [_word(form) for form in places]
        of_forms = {
            "words": self._numbered("words", words),
            "special": self._numbered("special", words),
            "characters": self._numbered("characters", "".join(map(_ends, places))).reshape(-1, CHARACTERS),
            "capitals": np.array([(each != each.lower(), each.istitle(), each.isupper()) for each in places], "f4"),
        }
        arrays = {name: array[rows] for name, array in of_forms.items()}
        for name in self.vocabularies.keys() - arrays.keys():
            values = (_boundaries(each) if name == "boundaries" else each.column(name) for each in passages)
            arrays[name] = self._numbered(name, chain.from_iterable(values))
        return arrays

    def _numbered(self, name: str, values: Iterable[str]) -> Array:
        numbers = self._numbers[name]
        return np.array([numbers.get(value, UNKNOWN) for value in values], np.int32)


@dataclass(frozen=True)
class Encoded:
    """Passages as numbers. Each array holds their tokens one after another."""

    arrays: dict[str, Array]
    lengths: Array

    def batches(self, size: int, random: np.random.Generator | None = None) -> list[Array]:
        """Groups of passages of like length, each of about `size` tokens with its padding."""
        order = np.argsort(self.lengths + (random.uniform(0, 2, len(self.lengths)) if random else 0), kind="stable")
        starts = [0]
        for at, length in enumerate(self.lengths[order].tolist()):
            if at > starts[-1] and (at - starts[-1] + 1) * length > size:
                starts.append(at)
        return np.split(order, starts[1:])

    def gathered(self, batches: Iterable[Array]) -> Iterator[dict[str, Array]]:
        offsets = offsets_of(self.lengths)
        for batch in batches:
            places = np.arange(self.lengths[batch].max())
            mask = places < self.lengths[batch, None]
            rows = (offsets[batch, None] + places) * mask
            yield {name: array[rows] for name, array in self.arrays.items()} | {"mask": mask}


def _frequent(values: Iterable[str]) -> list[str]:
    return [value for value, count in Counter(values).most_common(_MOST_VALUES) if value and count > 1]


def _word(form: str) -> str:
    return _DIGIT.sub("0", form.lower())


def _ends(form: str) -> str:
    return form.ljust(CHARACTERS) if len(form) <= CHARACTERS else form[: CHARACTERS // 2] + form[-CHARACTERS // 2 :]


def _neighbours(passage: Passage, forms: list[str]) -> list[str]:
    """The paper lists its special tokens (prepositions, possessives, "president"). Ours are the words that most
    often stand next to a mention, which are of those kinds in any language."""
    places = (at for first, last, _ in passage.marked() for at in (first - 1, last + 1))
    return [_word(forms[at]) for at in places if 0 <= at < len(forms)]


def _boundaries(passage: Passage) -> list[str]:
    """Each token's place in its Chinese word, with that word's class. The file's own words are never used."""
    import rjieba

    start = passage.tokens[0].start
    text = passage.text[start : passage.tokens[-1].end].encode(errors="replace").decode()  # A lone surrogate is "?".
    places = [
        f"{place}-{word_class}"
        for word, word_class in rjieba.tag(text)
        for place in ("S" if len(word) == 1 else f"B{'I' * (len(word) - 2)}E")
    ]
    return [places[token.start - start] for token in passage.tokens]
