"""The pairs of names that are worth lining up."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

import numpy as np

from corpus.experts.name_changes import NameChanges
from corpus.experts.name_forms import Form
from records.declared import declared

_LARGEST_BLOCK = 300
_PAIRS_AT_ONCE = 100_000
_UMLAUT = re.compile("([aou])e")

Pair = tuple[int, int]


def candidate_pairs(forms: Sequence[Form], changes: NameChanges) -> list[Pair]:
    """Names that have the same letters, or that share a word and one end of another and are alike throughout."""
    nicknames: dict[str, set[str]] = defaultdict(set)
    for line in declared("words")["nicknames"].splitlines():
        for word in _UMLAUT.sub(r"\1", line).split():
            nicknames[word].add(line.split()[0])
    letters, pieces, initials, abbreviated = (defaultdict[object, set[int]](set) for _ in range(4))
    for number, form in enumerate(forms):
        letters["".join(sorted("".join(form.words)))].add(number)
        for word, other in permutations([_UMLAUT.sub(r"\1", word) for word in form.words], 2):
            if len(word) > 1:
                (initials if len(other) > 1 else abbreviated)[word, other[0]].add(number)
                for piece in {other, other[:3], f"-{other[-3:]}", *nicknames.get(other, ())}:
                    pieces[word, piece].add(number)
    pairs = set(_within(pieces))
    for key, members in abbreviated.items():
        if len(members) * len(initials[key]) <= _LARGEST_BLOCK**2:
            pairs.update((min(pair), max(pair)) for pair in product(members, initials[key]) if pair[0] != pair[1])
    found, ends = set(_within(letters)), np.array(list(pairs))
    for start in range(0, len(ends), _PAIRS_AT_ONCE):
        batch = ends[start : start + _PAIRS_AT_ONCE]
        found.update((left, right) for left, right in batch[changes.are_alike(*batch.T)].tolist())
    return sorted(found)


def _within(blocks: dict[object, set[int]]) -> Iterator[Pair]:
    for members in blocks.values():
        if len(members) <= _LARGEST_BLOCK:
            yield from combinations(sorted(members), 2)
