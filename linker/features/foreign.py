"""Comparing an item that has no Latin name with a record's Latin names, by the learnt sounds of its script."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.features.base import Comparator, Side, best, least, total
from linker.foreign.sound_model import SoundModel
from linker.pairing.profiles import lacks_latin_name
from records import lists
from records.lists import Array
from records.names import Tokens

# In bits. A word that the other name lacks costs no more than this: middle names come and go.
_STRAY_WORD = -4.0
_SAME_INITIAL = 2.0


class ForeignNames(Comparator):
    columns: ClassVar = ["id", "names", "scripts"]
    features: ClassVar = {
        "sounds_like": "how well the record's name explains the item's, which is in another script",
        "sounds_rare": "the same, counting no word for more than its rarity in the catalog",
        "sounds_worst_record_word": "how well the worst-matched word of the record's name sounds like the item's",
        "sounds_worst_item_word": "how well the worst-matched word of the item's name sounds like the record's",
        "sounds_last_word": "how well the last word of the record's name sounds like one of the item's",
        "sounds_second_word": "how well the second-best word matches by sound",
    }

    def __init__(self, sounds: SoundModel, rarity: Callable[[pa.Array], Array]) -> None:
        super().__init__()
        self._sounds, self._rarity = sounds, rarity

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        found = {name: np.full(len(item["id"]), np.nan, np.float32) for name in self.features}
        latin = lists.keep(record["names"], lists.to_numpy(record["scripts"].flatten()) == 0)
        rows = np.flatnonzero(lacks_latin_name(item["scripts"]) & (lists.lengths(latin) > 0))
        if len(rows):
            ours, theirs = item["names"].take(rows), latin.take(rows)
            our_at, their_at, sizes = lists.cross(lists.lengths(ours), lists.lengths(theirs))
            scripts = lists.to_numpy(item["scripts"].take(rows).flatten())[our_at]
            qids = pc.dictionary_encode(item["id"].take(rows)).take(lists.owners_of(sizes))
            of_names = self._compare(qids, ours.flatten().take(our_at), theirs.flatten().take(their_at), scripts)
            closest = lists.best_of_rows(of_names["sounds_like"], sizes)
            for name, values in of_names.items():
                found[name][rows] = values[closest]
        return found

    def _compare(self, qids: pa.DictionaryArray, foreign: pa.Array, latin: pa.Array, script: Array) -> dict[str, Array]:
        # A name written as one word is compared with the record's whole name.
        latin = pc.if_else(pc.match_substring(foreign, " "), latin, pc.replace_substring(latin, " ", ""))
        ours, theirs = Tokens.of_folded(foreign), Tokens.of_folded(latin)
        our_at, their_at, sizes = lists.cross(ours.sizes, theirs.sizes)
        name, left, right = lists.owners_of(sizes), ours.codes[our_at], theirs.codes[their_at]
        word = np.unique(
            (lists.to_numpy(qids.indices)[name].astype(np.int64) << 8 | script[name]) << 32 | left, return_inverse=True
        )[1]
        _, first, same = np.unique(word << 32 | right, return_index=True, return_inverse=True)
        words = ours.vocabulary.take(left[first]), theirs.vocabulary.take(right[first])
        bits = self._sounds.evidence(qids.take(name[first]).dictionary_decode(), *words, script[name[first]])
        bits = _with_initials(bits, *words)[same]
        our_best = best(bits, np.repeat(theirs.sizes, ours.sizes))
        their_best = np.full(len(theirs.codes), -np.inf, np.float32)
        np.maximum.at(their_best, their_at, bits)
        rare = np.minimum(their_best, self._rarity(theirs.vocabulary)[theirs.codes])
        summed = [total(each.clip(_STRAY_WORD), side.sizes) for each, side in ((our_best, ours), (their_best, theirs))]
        without_best = their_best.copy()
        without_best[lists.best_of_rows(their_best, theirs.sizes)[theirs.sizes > 1]] = -np.inf
        return {
            "sounds_like": (summed[0] + summed[1]) / 2,
            "sounds_rare": total(rare.clip(_STRAY_WORD), theirs.sizes),
            "sounds_worst_record_word": least(their_best, theirs.sizes),
            "sounds_worst_item_word": least(our_best, ours.sizes),
            "sounds_last_word": their_best[lists.offsets_of(theirs.sizes)[1:] - 1],
            "sounds_second_word": best(without_best, theirs.sizes),
        }


def _with_initials(bits: Array, foreign: pa.Array, latin: pa.Array) -> Array:
    """An initial says little either way."""
    is_initial = np.minimum(*(lists.to_numpy(pc.binary_length(words)) for words in (foreign, latin))) == 1
    alike = lists.to_numpy(pc.equal(*(pc.utf8_slice_codeunits(words, 0, 1) for words in (foreign, latin))))
    return np.where(is_initial, np.maximum(bits, np.where(alike, _SAME_INITIAL, -_SAME_INITIAL)), bits)
