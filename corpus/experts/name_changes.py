"""What it takes to turn one name into another, and how much the words that they share say.

Costs and evidence are in natural-log odds that two names are one person's.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import OSA

from corpus.experts.known_names import KnownNames
from corpus.experts.name_forms import Form
from linker.features.tokens import Vocabulary, align
from records.lists import Array
from records.names import Tokens

# However rare two names are, changes that cost this much need other evidence.
MOST_EVIDENCE = 7.0

_INITIAL, _RESPELT, _NICKNAME, _SHORTENED, _MISTYPED, _ANOTHER_NAME = 0.5, 1.0, 1.0, 3.5, 4.0, 7.5
_RESPACED, _PARTICLE, _MIDDLE, _SECOND_SURNAME, _FIRST_INITIAL, _FIRST_NAME = 0.0, 0.3, 0.0, 1.5, 1.5, 3.0
_SYLLABLE, _BOTH_DROP, _REORDERED, _UNEXPECTED_ROLE = 4.0, 3.5, 2.0, 2.0
_ALIKE, _SAME_SPELLING = 0.7, 0.96  # on the linker's scale of closeness
_UNSEEN_PEOPLE = 1000  # keeps every word of a small corpus from looking common

_PARTICLES = {"de", "da", "do", "dos", "das", "del", "della", "di", "la", "van", "von", "der", "den", "el", "al", "y"}
# Korean. Their bearers' given names differ by a letter.
_SHORT_SURNAMES = {"kim", "lee", "park", "choi", "jung", "jeong", "kang", "cho", "yoon", "jang", "lim", "han", "oh"}
_SHORT_SURNAMES |= {"seo", "shin", "kwon", "hwang", "ahn", "song", "yoo", "hong", "jeon", "moon", "bae", "min", "chung"}
_SYLLABLE_SHAPE = re.compile("[^aeiou]{0,2}[aeiou]+(?:ng|[nmklh])?")
_PINYIN = (
    "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])(?:[iu]?ang|i?ong|[ei]ng|[iu]?an|[eiu]n|i?ao|u?ai|ei|ou|i[aeu]|u[aeio]|[aeiou])"
)
_ONE_SYLLABLE, _CHINESE = re.compile(_PINYIN), re.compile(f"(?:{_PINYIN}){{1,3}}")
_SAME_SOUNDS = [
    ("ph", "f"),
    ("(?<=[ctk])h|h$", ""),
    ("c?k|c", "k"),
    ("z", "s"),
    ("x", "ks"),
    ("[yj]", "i"),
    (r"(.)\1", r"\1"),
]

Words = tuple[str, ...]


class Change(NamedTuple):
    cost: float
    evidence: float


class NameChanges:
    def __init__(self, forms: Sequence[Form], known: KnownNames) -> None:
        self._forms, self._known = forms, known
        self._bearers = Counter(word for form in forms for word in set(form.words))
        self._initials = Counter(form.words[0][0] for form in forms)
        self._surnames = Counter(form.words[-1] for form in forms)
        self._tokens = Tokens.of(pa.array([form.words for form in forms], pa.list_(pa.string())))
        self._vocabulary = Vocabulary(self._tokens.vocabulary, lambda words: np.ones(len(words)))
        self._codes = {word: code for code, word in enumerate(self._tokens.vocabulary.to_pylist())}
        self._word_costs: dict[tuple[str, str], float] = {}

    def are_alike(self, left: Array, right: Array) -> Array:
        """Whether each word of one name is near a word of the other, by the linker's comparer."""
        return align(self._tokens, self._vocabulary, left, right)["worst_word"] >= _ALIKE - 1e-3

    def between(self, pairs: Sequence[tuple[int, int]]) -> list[Change | None]:
        """None for names that cannot be one person's."""
        forms = [(self._forms[left], self._forms[right]) for left, right in pairs]
        self._compare_words({pair for ours, theirs in forms for pair in product(ours.words, theirs.words)})
        return [self._change(ours, theirs) for ours, theirs in forms]

    def _compare_words(self, pairs: set[tuple[str, str]]) -> None:
        if not pairs:
            return
        count = len(self._codes)
        singles = Tokens(self._tokens.vocabulary, np.arange(count), np.ones(count, int))
        left, right = np.array([(self._codes[ours], self._codes[theirs]) for ours, theirs in pairs]).T
        closeness = align(singles, self._vocabulary, left, right)["worst_word"].tolist()
        nicknames = self._vocabulary.nicknames.hold(left, right).tolist()
        for pair, close, nickname in zip(pairs, closeness, nicknames, strict=True):
            if close >= _ALIKE - 1e-3:
                short, long = sorted(pair, key=len)
                self._word_costs[pair] = self._word_cost(short, long, close, nickname)

    def _word_cost(self, short: str, long: str, closeness: float, nickname: bool) -> float:
        if short == long:
            return 0
        if len(short) == 1:
            return _INITIAL if long[0] == short else math.inf
        if nickname:
            return _NICKNAME
        if _CHINESE.fullmatch(short) and _CHINESE.fullmatch(long):  # One letter makes another name.
            return math.inf
        if closeness > _SAME_SPELLING or (len(short) > 3 and _sound(short) == _sound(long)):
            return _RESPELT
        shortened = len(short) > 2 and long.startswith(short)
        if not shortened and (len(short) < 4 or short[0] != long[0] or OSA.distance(short, long) > 1):
            return math.inf
        if self._is_established(short) and self._is_established(long):
            # "Christophe" may be "Chris", while "Daniela" is not "Daniel".
            return _MISTYPED if shortened and len(long) > len(short) + 2 else _ANOTHER_NAME
        return _SHORTENED if shortened else _MISTYPED

    def _is_established(self, word: str) -> bool:
        return word in self._known or self._bearers[word] > 3

    def _change(self, ours: Form, theirs: Form) -> Change | None:
        if ours.generation and theirs.generation and ours.generation != theirs.generation:
            return None
        found = [
            Change(cost + more, self._evidence(shared))
            for more, left, right in self._orders(ours.words, theirs.words)
            for cost, shared in self._alignments(left, right, 0, 0)
            if len(shared) > 1 and max(map(len, shared)) > 1
        ]
        if not found and "".join(ours.words) == "".join(theirs.words):  # "Wei LI" was read as initials.
            return Change(_RESPACED, MOST_EVIDENCE)
        return max(found, key=lambda change: change.evidence - change.cost, default=None)

    def _orders(self, ours: Words, theirs: Words) -> Iterator[tuple[float, Words, Words]]:
        """As they are, and with a word moved from one end to the other."""
        yield 0, ours, theirs
        for kept, turned in ((ours, theirs), (theirs, ours)):
            # "Yang Liu" and "Liu Yang" both read well as they stand.
            natural = self._is_surname(kept[-1]) and self._is_surname(turned[-1])
            for words in {turned[1:] + turned[:1], turned[-1:] + turned[:-1]}:
                if words[0][0] == kept[0][0] and words[-1][0] == kept[-1][0]:
                    yield _REORDERED + _UNEXPECTED_ROLE * natural, kept, words

    def _is_surname(self, word: str) -> bool:
        return word in self._known.surnames or self._surnames[word] > 3

    def _alignments(
        self, ours: Words, theirs: Words, at: int, their_at: int, dropping: int = 0
    ) -> Iterator[tuple[float, Words]]:
        """The cost and the shared words of each way to line up the rest. Only one side drops words at any one place.

        `dropping` has a bit for each side that has dropped a word before.
        """
        rest, their_rest = len(ours) - at, len(theirs) - their_at
        if not rest or not their_rest:
            cost = self._dropped(ours, at, len(ours), theirs) + self._dropped(theirs, their_at, len(theirs), ours)
            yield cost + _BOTH_DROP * (dropping | bool(rest) | 2 * bool(their_rest) == 3), ()
            return
        starts = [(start, their_at) for start in range(at, len(ours))]
        for start, their_start in starts + [(at, start) for start in range(their_at + 1, len(theirs))]:
            for size, their_size, cost, word in self._matches(ours[start:], theirs[their_start:]):
                cost += self._dropped(ours, at, start, theirs) + self._dropped(theirs, their_at, their_start, ours)
                sides = dropping | (start > at) | 2 * (their_start > their_at)
                for more, shared in self._alignments(ours, theirs, start + size, their_start + their_size, sides):
                    if cost + more < 2 * MOST_EVIDENCE:
                        yield cost + more, (word, *shared)

    def _matches(self, ours: Words, theirs: Words) -> Iterator[tuple[int, int, float, str]]:
        """How many first words of each can be the same, at what cost, and the word that they share."""
        cost = min(self._word_costs.get(pair, math.inf) for pair in ((ours[0], theirs[0]), (theirs[0], ours[0])))
        if cost > _RESPELT and ours[-1] in _SHORT_SURNAMES and ours[0] not in self._known.given:
            cost = max(cost, 1.5 * _ANOTHER_NAME)  # "Jaewoo Kang" and "Jaewook Kang"
        if cost < math.inf:
            short, long = sorted((ours[0], theirs[0]), key=len)
            is_last = len(ours) == 1 or len(theirs) == 1
            # A surname has no nickname, and is seldom cut short.
            clipped = is_last and cost > 0 and (len(short) == 1 or len(long) > len(short) + 1)
            shared = short if len(short) == 1 else max(short, long, key=self._bearers.__getitem__)
            yield 1, 1, cost + (_UNEXPECTED_ROLE + _SHORTENED / 2) * clipped, shared
        for size, their_size in ((1, 2), (2, 1), (1, 3), (3, 1)) if ours[0][0] == theirs[0][0] else ():
            joined = "".join(ours[:size])
            if size <= len(ours) and their_size <= len(theirs) and joined == "".join(theirs[:their_size]):
                yield size, their_size, _RESPACED, joined

    def _dropped(self, words: Words, start: int, end: int, other: Words) -> float:
        if start == end:
            return 0
        if all(word in _PARTICLES for word in words[start:end]) and start > 0 and end < len(words):
            return _PARTICLE
        if start == 0:
            if len(other[0]) == 1:  # "A. B. Smith" is not "B. Smith".
                return _ANOTHER_NAME
            splits = len(other) < 3 and _splits_a_name(words, end)
            return (_FIRST_INITIAL if len(words[0]) == 1 else _FIRST_NAME) + _SYLLABLE * splits
        if end == len(words):
            # "John Paul" is hardly short for "John Paul Smith".
            is_given = words[start - 1] in self._known.given and not self._is_surname(words[start - 1])
            return _SECOND_SURNAME + _UNEXPECTED_ROLE * is_given + _SYLLABLE * _splits_a_name(words, start)
        return _MIDDLE + 2 * _SYLLABLE * _splits_a_name(words, start)

    def _evidence(self, shared: Words) -> float:
        """Against the number of other people in the corpus who would share these words by chance."""
        people = len(self._forms)
        shares = (self._others(word) / (people + _UNSEEN_PEOPLE) for word in shared)
        return min(MOST_EVIDENCE, -math.log(people * math.prod(shares)))

    def _others(self, word: str) -> float:
        if len(word) == 1:
            return self._initials[word] + _UNSEEN_PEOPLE / 20
        return max(self._bearers[word] - 2, 0) + (1 if word in self._known else 0.3)


def _splits_a_name(words: Words, at: int) -> bool:
    """ "Wei-Nan" and "Sung Hyon" are each one given name, and "Wei" is another."""
    pair = words[at - 1 : at + 1]
    is_east_asian = words[-1] in _SHORT_SURNAMES or any(map(_ONE_SYLLABLE.fullmatch, words))
    return is_east_asian and all(len(word) > 1 and _SYLLABLE_SHAPE.fullmatch(word) for word in pair)


def _sound(word: str) -> str:
    for pattern, replacement in _SAME_SOUNDS:
        word = re.sub(pattern, replacement, word)
    return word
