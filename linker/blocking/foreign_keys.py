"""Keys for items without a Latin name: the skeletons that the Latin forms of their words are likely to have."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.blocking.keys import Keys, dated, sound_hashes
from linker.foreign.sound_model import SoundModel
from linker.pairing.profiles import lacks_latin_name
from records import lists
from records.lists import Array
from records.names import Tokens

_GUESSES_PER_WORD = 16
_LEAST_CHANCE = 0.0002
_PAIRED_WORDS = 4


@dataclass(frozen=True)
class Guesses:
    """Keys owned by items, each with the chance that the item's record has it."""

    keys: Keys
    chance: Array


def guessed_keys(items: pa.Table, years: list[Array], sounds: SoundModel) -> dict[str, Guesses]:
    """By family. Each of `years` gives every item a year, or 0."""
    rows = np.flatnonzero(lacks_latin_name(items["scripts"]))
    names, owners = lists.flatten(items["names"].take(rows))
    words, item_of_name = Tokens.of_folded(names), rows[owners]
    words = words.keep((lists.to_numpy(pc.binary_length(words.vocabulary)) > 1)[words.codes])
    words = words.keep(lists.ranks_of(words.sizes) < _PAIRED_WORDS)
    script, item = lists.to_numpy(lists.whole(items["scripts"].take(rows)).flatten()), item_of_name[words.owners]
    spelt = words.vocabulary.take(words.codes)
    texts, word, chance = sounds.skeletons(
        lists.whole(items["id"]).take(item), spelt, script[words.owners], _GUESSES_PER_WORD
    )
    hashes, name = sound_hashes(texts), words.owners[word]
    sizes = np.bincount(name, minlength=len(names))
    first, second, _ = lists.cross(sizes, sizes)
    ordered = word[first] < word[second]
    first, second = first[ordered], second[ordered]
    alone = np.flatnonzero(words.sizes[name] == 1)
    halves, whole = _halves(texts.take(alone))
    guess = np.concatenate([first, alone, alone[whole]])
    values = np.concatenate([hashes[first] + hashes[second], hashes[alone], halves])
    joint = np.concatenate([chance[first] * chance[second], chance[alone], chance[alone[whole]] / 2])
    likely = (joint >= _LEAST_CHANCE) & (values != 0)
    found = {"sounds": Guesses(Keys(values, item[word[guess]]).where(likely), joint[likely])}
    # A word's skeleton with a year leaves the name's other word to chance.
    voiced = np.flatnonzero(hashes != 0)
    with_year = [dated(Keys(hashes[voiced], voiced), each[item[word]]) for each in years]
    chances = [chance[keys.owners] * (0.01 if number else 0.1) for number, keys in enumerate(with_year)]
    joined = Keys.join(*with_year)
    return found | {"dated": Guesses(Keys(joined.values, item[word[joined.owners]]), np.concatenate(chances))}


def _halves(skeleton_texts: pa.Array) -> tuple[Array, Array]:
    """A name of one word may be two in Latin: the key of each way to cut its skeleton, and whose it is."""
    lengths = lists.to_numpy(pc.binary_length(skeleton_texts))
    values, owners = [np.zeros(0, np.uint64)], [np.zeros(0, np.int64)]
    for cut in range(1, lengths.max(initial=0)):
        owners.append(np.flatnonzero(lengths > cut))
        texts = skeleton_texts.take(owners[-1])
        values.append(
            sound_hashes(pc.utf8_slice_codeunits(texts, 0, cut)) + sound_hashes(pc.utf8_slice_codeunits(texts, cut))
        )
    return np.concatenate(values), np.concatenate(owners)
