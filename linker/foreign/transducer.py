"""A learnt way of respelling words: each letter of a source word writes none, one or two letters of its target.

What a letter writes depends on the script and on its neighbours. Seldom-seen contexts lean on simpler ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from records import lists
from records.hashing import text_bytes
from records.lists import Array

LONGEST_WORD = 18

# Letters are 1 to 26, anything else 27; 0 stands before a word and 28 after it.
_OTHER, _END, _SYMBOLS = 27, 28, 29
_CODES = np.full(256, _OTHER, np.int16)
_CODES[ord("a") : ord("z") + 1] = np.arange(1, 27)
# What a letter writes is a number: 0 for nothing, b for one letter, 28 a + b for two.
_OUTPUTS = _END * _END

# A context packs script, previous letter, letter and next letter into 5 bits each. From general to specific:
_LEVELS = (0x003E0, 0x003FF, 0xF83E0, 0xFFFE0, 0xF83FF, 0xFFFFF)
_CAUTION = 2.0  # how many observations each distinct output of a context costs it in trust
_PAIRS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Words:
    """Folded words as rows of letter codes, each with the script that it belongs to."""

    letters: Array
    sizes: Array
    script: Array

    @classmethod
    def of(cls, texts: pa.Array, script: Array) -> "Words":
        data, offsets = text_bytes(texts)
        sizes = np.diff(offsets).clip(max=LONGEST_WORD)
        letters = np.zeros((len(sizes), LONGEST_WORD + 2), np.int16)
        letters[lists.owners_of(sizes), lists.ranks_of(sizes)] = _CODES[data[lists.ranges(offsets[:-1], sizes)]]
        return cls(letters, sizes, script.astype(np.int32))

    def take(self, rows: Array) -> "Words":
        return Words(self.letters[rows], self.sizes[rows], self.script[rows])

    def contexts(self) -> Array:
        """For each letter and for the word's end, which can write too; -1 beyond that."""
        width = int(self.sizes.max(initial=0)) + 1
        padded = np.pad(self.letters[:, : width + 1], ((0, 0), (1, 0))).astype(np.int32)
        padded[np.arange(len(padded)), self.sizes + 1] = _END
        packed = self.script[:, None] << 15 | padded[:, :-2] << 10 | padded[:, 1:-1] << 5 | padded[:, 2:]
        return np.where(np.arange(width) <= self.sizes[:, None], packed, -1)


@dataclass(frozen=True)
class Observations:
    """How often, in expectation, a context wrote an output in the word pair numbered `pair`."""

    pair: Array
    context: Array
    output: Array
    count: Array

    def where(self, mask: Array) -> "Observations":
        return Observations(self.pair[mask], self.context[mask], self.output[mask], self.count[mask])


class Transducer:
    def __init__(self, expected: pa.Array, seen: Observations | None = None, levels: int = len(_LEVELS)) -> None:
        """`expected` is what each of the 26 letters writes before anything is learnt: one letter or none."""
        self._expected, self._prior = expected, _prior(expected)
        self._levels = [] if seen is None else [_Level(mask, seen) for mask in _LEVELS[:levels]]

    def learn(self, sources: Words, targets: Words, rounds: int) -> Observations:
        """Expectation-maximisation. Early rounds use few contexts, or each pair would only confirm itself."""
        seen = self._observe(sources, targets)
        for _ in range(rounds - 1):
            seen = Transducer(self._expected, seen, levels=3)._observe(sources, targets)
        return seen

    def log_chances(self, sources: Words, targets: Words) -> Array:
        """Of each target, given its source, in bits."""
        found = np.zeros(len(sources.sizes), np.float32)
        for rows, steps in self._lattices(sources, targets):
            ends = _forward(steps)[-1][np.arange(len(rows)), targets.sizes[rows]]
            found[rows] = np.log2(ends.clip(1e-30))
        return found

    def likeliest(self, sources: Words, count: int) -> tuple[pa.Array, Array, Array]:
        """Up to `count` targets for each source, by beam search: their texts, sources and chances."""
        table, at = self._table(sources.contexts())
        choices = np.argpartition(-table, 4, axis=1)[:, :4]
        owner, text, chance = np.arange(len(at)), np.zeros(len(at), np.int64), np.ones(len(at))
        for position in range(at.shape[1]):
            row = at[owner, position]
            output = choices[row]
            # A text is a number with 5 bits for each letter; 12 letters fit.
            longer = text[:, None] << 5 * (output >= _END) + 5 * (output > 0) | output // _END << 5 | output % _END
            longer = np.where(text[:, None] >> 50 > 0, text[:, None], longer)
            grown = np.repeat(owner, 4), longer.ravel(), (chance[:, None] * table[row[:, None], output]).ravel()
            owner, text, chance = _pruned(*grown, count if position == at.shape[1] - 1 else 2 * count)
        letters = text[:, None] >> np.arange(55, -1, -5) & 31
        spelt = ["".join(chr(96 + code) for code in row if 0 < code < _OTHER) for row in letters.tolist()]
        return pa.array(spelt, pa.string()), owner, chance

    def _observe(self, sources: Words, targets: Words) -> Observations:
        found = [(np.zeros(0, np.int64),) * 4]
        for rows, steps in self._lattices(sources, targets):
            reached, contexts = _forward(steps), sources.take(rows).contexts()
            outputs = _outputs(targets.take(rows))
            ahead = np.zeros_like(reached[0])
            ahead[np.arange(len(rows)), targets.sizes[rows]] = 1
            ahead /= (reached[-1] * ahead).sum(axis=1, keepdims=True).clip(1e-30)
            for position in reversed(range(len(steps))):
                behind = np.zeros_like(ahead)
                for written, chances in enumerate(steps[position]):
                    onward = chances * ahead[:, written:]
                    behind[:, : onward.shape[1]] += onward
                    share = reached[position][:, : onward.shape[1]] * onward
                    pair, at = np.nonzero((share > 0.05) & (contexts[:, position, None] >= 0))
                    found.append((rows[pair], contexts[pair, position], outputs[written][pair, at], share[pair, at]))
                ahead = behind
        return Observations(*map(np.concatenate, zip(*found, strict=True)))

    def _lattices(self, sources: Words, targets: Words) -> Iterator[tuple[Array, list[list[Array]]]]:
        """For pairs of like length: at each source position, the chance of writing 0, 1 or 2 letters at each place."""
        table, at = self._table(sources.contexts())
        order = np.argsort(sources.sizes * 32 + targets.sizes, kind="stable")
        for start in range(0, len(order), _PAIRS_AT_ONCE):
            rows = order[start : start + _PAIRS_AT_ONCE]
            outputs, starts = _outputs(targets.take(rows)), at[rows, : sources.sizes[rows].max() + 1] * _OUTPUTS
            yield rows, [[table.take(column[:, None] + output) for output in outputs] for column in starts.T]

    def _table(self, contexts: Array) -> tuple[Array, Array]:
        """A row of chances for each distinct context, and each context's row. Past a word's end, nothing is written."""
        used = np.zeros(_LEVELS[-1] + 2, bool)
        used[contexts + 1] = used[0] = True
        distinct = np.flatnonzero(used) - 1
        trust_left, learnt = np.ones(len(distinct), np.float32), []
        for level in reversed(self._levels):
            chances, trust = level.look_up(distinct)
            learnt.append(chances * (trust * trust_left)[:, None])
            trust_left *= 1 - trust
        table = self._prior[(distinct >> 5 & 31).clip(max=_END)] * trust_left[:, None]
        if learnt:
            summed = sum(learnt[1:], learnt[0]).tocoo()
            table[summed.row, summed.col] += summed.data
        table[0] = np.arange(_OUTPUTS) == 0
        return table, (np.cumsum(used, dtype=np.int32) - 1)[contexts + 1]


class _Level:
    """What was seen, with contexts cut down to some of their parts."""

    def __init__(self, mask: int, seen: Observations) -> None:
        self._mask = mask
        keys, row = np.unique(seen.context & mask, return_inverse=True)
        self._keys = np.append(keys, np.iinfo(np.int64).max)
        self._counts = sparse.csr_array(
            (seen.count.astype(np.float32), (row, seen.output)), (len(self._keys), _OUTPUTS)
        )
        self._totals = self._counts.sum(axis=1)
        self._trust = self._totals / (self._totals + _CAUTION * self._counts.minimum(1).sum(axis=1) + 1e-9)

    def look_up(self, contexts: Array) -> tuple[sparse.csr_array, Array]:
        rows = self._keys.searchsorted(contexts & self._mask)
        rows[self._keys[rows] != contexts & self._mask] = len(self._keys) - 1
        return self._counts[rows] * (1 / self._totals[rows].clip(1e-9))[:, None], self._trust[rows]


def _prior(expected: pa.Array) -> Array:
    """For each letter: mostly what is expected of it, alone or with one more letter; but anything can happen."""
    first, second = np.divmod(np.arange(_OUTPUTS), _END)
    anything = np.select([first + second == 0, first == 0, second > 0], [0.1, 0.2 / 27, 0.02 / 729], 0)
    wanted = np.concatenate([[0], Words.of(expected, np.zeros(26)).letters[:, 0], [_OTHER, 0]])[:, None]
    padded = (first > 0) & (second > 0) & (wanted > 0) & ((first == wanted) | (second == wanted))
    prior = anything + 0.55 * (np.arange(_OUTPUTS) == wanted) + 0.13 / 53 * padded
    return (prior / prior.sum(axis=1, keepdims=True)).astype(np.float32)


def _outputs(targets: Words) -> list[Array]:
    """What writing 0, 1 or 2 letters at each place of the target means."""
    letters = targets.letters[:, : max(targets.sizes.max(initial=0), 1)].astype(np.int32)
    nothing = np.zeros((len(letters), letters.shape[1] + 1), np.int32)
    return [nothing, letters, letters[:, :-1] * _END + letters[:, 1:]]


def _forward(steps: list[list[Array]]) -> list[Array]:
    """Before each source position and after the last: the chance of having written each prefix of the target."""
    reached = [np.zeros_like(steps[0][0])]
    reached[0][:, 0] = 1
    for none, one, two in steps:
        last = reached[-1]
        reached.append(last * none)
        reached[-1][:, 1:] += last[:, :-1] * one
        reached[-1][:, 2:] += last[:, :-2] * two
    return reached


def _pruned(owner: Array, text: Array, chance: Array, count: int) -> tuple[Array, Array, Array]:
    """Paths to the same text are added up, and each owner keeps its likeliest."""
    order = np.lexsort((text, owner))
    owner, text = owner[order], text[order]
    starts = np.flatnonzero((np.diff(owner, prepend=-1) != 0) | (np.diff(text, prepend=-1) != 0))
    owner, text, chance = owner[starts], text[starts], np.add.reduceat(chance[order], starts)
    order = np.lexsort((-chance, owner))
    kept = order[(lists.ranks_of(np.bincount(owner)) < count) & (chance[order] > 0)]
    return owner[kept], text[kept], chance[kept]
