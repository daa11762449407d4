"""Lining up the tokens of two names: initials, nicknames, spellings, and how rare what they share is."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Indel, Prefix

from linker.features.base import best, known, least, similarities, total
from records import lists
from records.declared import word_list
from records.hashing import hash_texts
from records.lists import Array
from records.names import Tokens
from records.sounds import skeletons
from records.synonyms import Synonyms

TOKEN_FEATURES = {
    "shared_rarity": "how rare in the catalog the words are that the closest names share",
    "rarest_shared": "how rare the rarest shared word is",
    "item_words_missing": "how rare the words are that only the item's name has",
    "record_words_missing": "how rare the words are that only the record's name has",
    "item_words_found": "the share of the item's name that the record's has",
    "record_words_found": "the share of the record's name that the item's has",
    "worst_word": "how well the worst-matched word of the shorter name matches",
    "first_word": "how well the first word of the record's name matches",
    "last_word": "how well the last word of the record's name matches",
    "initials": "how many words match by their initial only",
    "nicknames": "how many words match as a nickname",
    "numbers_differ": "the names hold different numbers",
    "item_words": "how many words the item's closest name has",
    "record_words": "how many words the record's closest name has",
}

# How close two tokens are when one rule relates them; equal tokens have 1.
_RESPELT, _NICKNAME, _PREFIX, _INITIAL = 0.97, 0.85, 0.78, 0.7
# Unrelated tokens reach about this much by chance.
_CHANCE = 0.55


class Vocabulary:
    """What the comparisons need to know of each distinct token."""

    def __init__(self, tokens: pa.Array, rarity: Callable[[pa.Array], Array]) -> None:
        self.tokens, self.sounds = tokens, skeletons(tokens)
        self.lengths = lists.to_numpy(pc.binary_length(tokens))
        cheap = pc.is_in(tokens, pa.array(word_list("stop_words") + word_list("band_words")))
        self.rarity = rarity(tokens) * np.where(lists.to_numpy(cheap), 0.3, 1)
        self.numerals, self.nicknames = Synonyms(tokens, "numerals"), Synonyms(tokens, "nicknames")
        self.is_number = self.numerals.listed | lists.to_numpy(pc.ascii_is_decimal(tokens))
        plain = pc.replace_substring(pc.replace_substring_regex(tokens, "([aou])e", r"\1"), "aa", "a")
        self.initial = hash_texts(pc.utf8_slice_codeunits(tokens, 0, 1))
        self.respelt = lists.to_numpy(pc.dictionary_encode(plain).indices)
        self.sound_code = lists.to_numpy(pc.dictionary_encode(self.sounds).indices)


def align(names: Tokens, vocabulary: Vocabulary, our_names: Array, their_names: Array) -> dict[str, Array]:
    ours, theirs = names.take(our_names), names.take(their_names)
    our_at, their_at, sizes = lists.cross(ours.sizes, theirs.sizes)
    left, right = ours.codes[our_at], theirs.codes[their_at]
    closeness = _closeness(vocabulary, left, right)
    our_best = best(closeness, np.repeat(theirs.sizes, ours.sizes))
    their_best, shared = np.zeros((2, len(theirs.codes)), np.float32)
    np.maximum.at(their_best, their_at, closeness)
    rarity = np.minimum(vocabulary.rarity[left], vocabulary.rarity[right])
    np.maximum.at(shared, their_at, (rarity * _strength(closeness)).astype(np.float32))
    their_ends = lists.offsets_of(theirs.sizes)
    found = {
        "shared_rarity": total(shared, theirs.sizes),
        "rarest_shared": best(shared, theirs.sizes),
        "worst_word": np.maximum(least(our_best, ours.sizes), least(their_best, theirs.sizes)),
        "first_word": their_best[their_ends[:-1]],
        "last_word": their_best[their_ends[1:] - 1],
        "initials": total(their_best == np.float32(_INITIAL), theirs.sizes),
        "nicknames": total(their_best == np.float32(_NICKNAME), theirs.sizes),
    }
    stray_numbers = np.zeros(len(sizes))
    for side, tokens, matched in (("item", ours, our_best), ("record", theirs, their_best)):
        weights = vocabulary.rarity[tokens.codes]
        missing = total(weights * (1 - _strength(matched)), tokens.sizes)
        found[f"{side}_words_missing"] = missing
        found[f"{side}_words_found"] = 1 - missing / total(weights, tokens.sizes).clip(1e-3)
        found[f"{side}_words"] = tokens.sizes
        stray_numbers += best(vocabulary.is_number[tokens.codes] & (matched < _RESPELT - 0.01), tokens.sizes)
    has_number = best(vocabulary.is_number[left] | vocabulary.is_number[right], sizes) > 0
    return found | {"numbers_differ": known(stray_numbers, has_number)}


def _strength(closeness: Array) -> Array:
    return ((closeness - _CHANCE) / (1 - _CHANCE)).clip(0)


def _closeness(words: Vocabulary, left: Array, right: Array) -> Array:
    closeness = similarities(Indel, words.tokens, left, right)
    shorter, longer = (pick(words.lengths[left], words.lengths[right]) for pick in (np.minimum, np.maximum))
    begins_alike = words.initial[left] == words.initial[right]
    alike = np.flatnonzero(begins_alike & (shorter > 1) & (left != right))
    begins_alike[alike] = (
        np.rint(similarities(Prefix, words.tokens, left[alike], right[alike]) * longer[alike]) == shorter[alike]
    )
    sounds_alike = (words.sound_code[left] == words.sound_code[right]) & (shorter > 2)
    closeness = np.where(sounds_alike, 0.3 + 0.7 * closeness, closeness)
    rules = (
        (_INITIAL, begins_alike & (shorter == 1)),
        (_PREFIX, begins_alike & (shorter > 2)),
        (_NICKNAME, words.nicknames.hold(left, right)),
        (_RESPELT, (words.respelt[left] == words.respelt[right]) | words.numerals.hold(left, right)),
    )
    for value, holds in rules:
        closeness[holds] = np.maximum(closeness[holds], value)
    return closeness.astype(np.float32)
