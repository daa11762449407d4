"""Blocking keys: pure functions from names to 64-bit integers, the same for items and records."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.hashing import hash_texts, mix, text_bytes
from records.lists import Array
from records.names import Tokens
from records.sounds import skeletons
from records.synonyms import Synonyms

# letters: the letters of a whole name, or of two of its tokens, in any order and however they are split
# sounds:  the same for sound-alike skeletons, in any order
# token:   one token, which is a key only where it is rare
# dated:   a year, with the whole name's letters or with one token's skeleton
NAME_FAMILIES = ("letters", "sounds", "token", "dated")

_PAIRED_TOKENS = 5
_BYTE_VALUES = mix(np.arange(256))


@dataclass(frozen=True)
class Keys:
    values: Array
    owners: Array

    @staticmethod
    def join(*parts: "Keys") -> "Keys":
        return Keys(np.concatenate([p.values for p in parts]), np.concatenate([p.owners for p in parts]))

    def where(self, mask: Array) -> "Keys":
        return Keys(self.values[mask], self.owners[mask])


def name_keys(names: Tokens, years: list[Array]) -> dict[str, Keys]:
    """Keys by family, owned by positions among the names. Each of `years` gives every name a year, or 0."""
    letters, sounds = _letter_sums(names.vocabulary), sound_hashes(skeletons(names.vocabulary))
    long_enough = lists.to_numpy(pc.binary_length(names.vocabulary)) > 1
    telling = names.telling()
    words = telling.keep(long_enough[telling.codes])
    whole = _sums(letters, names)
    shortened = _sums(letters, words).where((words.sizes < names.sizes)[words.sizes > 0])
    single_sounds = Keys(sounds[words.codes], words.owners)
    datable = Keys.join(whole, single_sounds.where(single_sounds.values != 0))
    by_sound = Keys.join(_sums(sounds, words), _pairs(sounds, words))
    return {
        "letters": Keys.join(whole, shortened, _pairs(letters, words)),
        "sounds": by_sound.where(by_sound.values != 0),
        "token": Keys(hash_texts(names.vocabulary)[names.codes], names.owners),
        "dated": Keys.join(*(dated(datable, each) for each in years)),
    }


def familiar_keys(names: Tokens) -> Keys:
    """For items only: `letters` keys of the surname with the given name's initial, and with each of its nicknames."""
    several = np.flatnonzero(names.sizes > 1)
    ends = lists.offsets_of(names.sizes)
    given, surname = names.codes[ends[several]], _letter_sums(names.vocabulary)[names.codes[ends[several + 1] - 1]]
    initials = _letter_sums(pc.utf8_slice_codeunits(names.vocabulary, 0, 1))[given]
    nicknames, whose = Synonyms(names.vocabulary, "nicknames").of(given)
    return Keys.join(Keys(initials + surname, several), Keys(_letter_sums(nicknames) + surname[whose], several[whose]))


def sound_hashes(skeleton_texts: pa.Array) -> Array:
    """0 for an empty skeleton, so that it adds nothing to a sum."""
    return np.where(lists.to_numpy(pc.binary_length(skeleton_texts)) > 0, hash_texts(skeleton_texts), np.uint64(0))


def dated(keys: Keys, years: Array) -> Keys:
    known = keys.where(years[keys.owners] != 0)
    return Keys(mix(known.values + mix(years[known.owners])), known.owners)


def signatures(names: Tokens) -> Array:
    """Each name's letter pairs as bits of one integer, so that millions of hits can be ranked without text."""
    pairs, sizes = letter_pairs(names.vocabulary)
    bits = np.uint64(1) << (mix(np.arange(1 << 16)) >> np.uint64(58))
    of_tokens = lists.reduce_rows(np.bitwise_or, bits[pairs], sizes, 0)
    return lists.reduce_rows(np.bitwise_or, of_tokens[names.codes], names.sizes, 0)


def signature_likeness(ours: Array, theirs: Array) -> Array:
    return np.bitwise_count(ours & theirs) / np.bitwise_count(ours | theirs).clip(1).astype(np.float32)


def letter_pairs(texts: pa.Array) -> tuple[Array, Array]:
    """The byte bigrams of texts with a space at each end, as 16-bit numbers, and how many each text has."""
    data, offsets = text_bytes(pc.binary_join_element_wise(texts, "", " "))
    previous = np.concatenate([[ord(" ")], data])[:-1].astype(np.uint16)
    return previous << 8 | data, np.diff(offsets)


def _letter_sums(vocabulary: pa.Array) -> Array:
    data, offsets = text_bytes(vocabulary)
    return lists.reduce_rows(np.add, _BYTE_VALUES[data], np.diff(offsets), 0)


def _sums(of_token: Array, names: Tokens) -> Keys:
    sums = lists.reduce_rows(np.add, of_token[names.codes], names.sizes, 0)
    return Keys(sums, np.arange(len(sums))).where(names.sizes > 0)


def _pairs(of_token: Array, names: Tokens) -> Keys:
    """A name of two tokens has no pair: that would be its whole name again."""
    longer = np.flatnonzero(names.sizes > 2)
    starts, sizes = lists.offsets_of(names.sizes)[longer], names.sizes[longer]
    found = []
    for first, second in combinations(range(_PAIRED_TOKENS), 2):
        has = sizes > second
        # The last token stands in for the fifth, since it is often the surname.
        last = sizes[has] - 1 if second == _PAIRED_TOKENS - 1 else second
        values = of_token[names.codes[starts[has] + first]] + of_token[names.codes[starts[has] + last]]
        found.append(Keys(values, longer[has]))
    return Keys.join(*found)
