"""Comparing names: every pair of names as strings, then the closest pair token by token."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Indel, JaroWinkler, Levenshtein

from linker.blocking.keys import letter_pairs, signature_likeness, signatures
from linker.features import sets
from linker.features.base import Comparator, Side, best, known, similarities
from linker.features.tokens import TOKEN_FEATURES, Vocabulary, align
from records import lists
from records.declared import word_list
from records.lists import Array
from records.names import Tokens

_BAND_WORD_PENALTY = 0.9  # the thesis's
_FAR_LESS_ALIKE = 0.25


def plain_names(folded: pa.Array, written: pa.Array) -> Side:
    """What `Names` needs of rows that have one name each."""
    return {
        "names": lists.singletons(folded),
        "scripts": lists.singletons(pa.array(np.zeros(len(folded), np.int8))),
        "written_names": sets.of_texts(lists.singletons(written)),
    }


class Names(Comparator):
    columns: ClassVar = ["names", "scripts", "written_names"]
    features: ClassVar = {
        "name_exact": "they share a name, once case, accents and punctuation are set aside",
        "name_levenshtein": "how few edits lie between the closest names",
        "name_bigram_cosine": "how many letter pairs the closest names share",
        "name_tokens_shared": "the share of all their names' words that both have",
        "name_as_written": "they share a name, accents and script included",
        "name_any_order": "how alike the closest names are, with their words in any order",
        "name_unspaced": "how alike the closest names are, without spaces",
        "name_sound": "how alike the closest names sound",
        "name_start": "how alike the closest names are, their beginnings counting most",
        "main_name": "how alike the record's main name is to one of the item's",
        "names_matching": "the share of the item's names that the record has, or nearly",
        "name_not_latin": "the item's closest name is not in the Latin script",
        "name_position": "how far down the item's list its closest name stands",
        "item_names": "how many Latin names the item has",
        "item_all_names": "how many names the item has, in any script",
        "record_names": "how many names the record has",
        **TOKEN_FEATURES,
    }

    def __init__(self, rarity: Callable[[pa.Array], Array]) -> None:
        """`rarity` gives each folded token's information in bits."""
        super().__init__()
        self._rarity = rarity

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        our_sizes, their_sizes = lists.lengths(item["names"]), lists.lengths(record["names"])
        encoded = pc.dictionary_encode(pa.concat_arrays([item["names"].flatten(), record["names"].flatten()]))
        our_codes, their_codes = np.split(lists.to_numpy(encoded.indices), [our_sizes.sum()])
        tokens = Tokens.of_folded(encoded.dictionary)
        our_at, their_at, sizes = _promising(signatures(tokens), (our_codes, our_sizes), (their_codes, their_sizes))
        ours, theirs = our_codes[our_at], their_codes[their_at]
        vocabulary = Vocabulary(tokens.vocabulary, self._rarity)
        scores = _string_scores(encoded.dictionary, tokens, vocabulary, ours, theirs)
        spelling = np.maximum(scores["name_any_order"], scores["name_unspaced"])
        # Among equally close pairs, the longer name says more.
        closeness = spelling + 0.3 * scores["name_sound"] + 0.001 * tokens.sizes[ours]
        named = sizes > 0
        closest = lists.best_of_rows(closeness, sizes[named])
        scripts = lists.to_numpy(item["scripts"].flatten())
        of_closest = align(tokens, vocabulary, ours[closest], theirs[closest])
        of_closest["name_not_latin"] = scripts[our_at[closest]] > 0
        of_closest["name_position"] = lists.ranks_of(our_sizes)[our_at[closest]]
        of_closest["name_start"] = similarities(JaroWinkler, encoded.dictionary, ours[closest], theirs[closest])
        matched = np.bincount(our_at[spelling >= 0.9], minlength=len(our_codes)) > 0
        return {
            **{name: best(values, sizes) for name, values in scores.items()},
            **{name: _spread(values, named) for name, values in of_closest.items()},
            "name_exact": best(ours == theirs, sizes),
            "name_tokens_shared": _weighted_overlap(tokens, (our_codes, our_sizes), (their_codes, their_sizes)),
            "name_as_written": sets.shared(item["written_names"], record["written_names"]).clip(max=1),
            "main_name": known(best(spelling * (lists.ranks_of(their_sizes)[their_at] == 0), sizes), named),
            "names_matching": known(lists.reduce_rows(np.add, matched * 1.0, our_sizes, 0) / our_sizes.clip(1), named),
            "item_names": lists.reduce_rows(np.add, (scripts == 0).astype(np.int32), our_sizes, 0),
            "item_all_names": our_sizes,
            "record_names": their_sizes,
        }


def _promising(signature: Array, ours: tuple[Array, Array], theirs: tuple[Array, Array]) -> tuple[Array, Array, Array]:
    """Like `lists.cross` on two sides' names, without the pairs whose letter pairs are far less alike than the best."""
    our_at, their_at, sizes = lists.cross(ours[1], theirs[1])
    alike = signature_likeness(signature[ours[0]][our_at], signature[theirs[0]][their_at])
    kept = alike >= np.repeat(best(alike, sizes), sizes) - _FAR_LESS_ALIKE
    return our_at[kept], their_at[kept], np.bincount(lists.owners_of(sizes)[kept], minlength=len(sizes))


def _string_scores(names: pa.Array, tokens: Tokens, vocabulary: Vocabulary, *codes: Array) -> dict[str, Array]:
    def scored(measure: Any, texts: pa.Array) -> Array:
        return similarities(measure, texts, *codes)

    telling = tokens.telling()
    sounds = Tokens(vocabulary.sounds, telling.codes, telling.sizes)
    sound_texts = sounds.in_order().joined()
    voiced = lists.to_numpy(pc.binary_length(pc.ascii_trim_whitespace(sound_texts))) > 0
    bigrams = sets.of_numbers(*letter_pairs(names))
    return {
        "name_levenshtein": scored(Levenshtein, telling.joined()),
        "name_bigram_cosine": sets.cosine(bigrams.take(codes[0]), bigrams.take(codes[1])),
        "name_any_order": scored(Indel, telling.in_order().joined()),
        "name_unspaced": scored(Indel, tokens.joined("")),
        "name_sound": scored(Indel, sound_texts) * voiced[codes[0]],
    }


def _weighted_overlap(tokens: Tokens, *sides: tuple[Array, Array]) -> Array:
    """The thesis's share of common tokens, in which a word that many bands have counts for a tenth."""

    def pooled(of_names: Tokens) -> list[pa.Array]:
        picked = [(of_names.take(codes), sizes) for codes, sizes in sides]
        return [sets.of_numbers(each.codes, lists.reduce_rows(np.add, each.sizes, sizes, 0)) for each, sizes in picked]

    telling = tokens.telling()
    ours, theirs = pooled(telling)
    common = sets.shared(ours, theirs)
    cheap = np.nan_to_num(sets.shared(*pooled(telling.keep(telling.are_in(word_list("band_words"))))))
    return (common - _BAND_WORD_PENALTY * cheap) / (lists.lengths(ours) + lists.lengths(theirs) - common)


def _spread(values: Array, mask: Array) -> Array:
    spread = np.full(len(mask), np.nan, np.float32)
    spread[mask] = values
    return spread
