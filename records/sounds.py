"""Sound-alike skeletons of folded tokens: the consonants, with those that spellings confuse made one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.hashing import text_bytes
from records.names import texts_from

# In this order, so that the longer spellings go first.
_SPELLINGS = [
    ("sch", "s"), ("tch", "s"), ("chr", "kr"), ("ch", "s"), ("dzh", "k"), ("dj", "k"), ("dg", "k"),
    ("zh", "k"), ("ts", "s"), ("tz", "s"), ("ce", "s"), ("ci", "s"), ("cy", "s"), ("cz", "s"), ("x", "ks"),
]  # fmt: skip
# Vowels, h, w and y go altogether: scripts without vowels write them with the same letters.
_CLASSES = {"p": "bpfv", "t": "dt", "k": "cgjkq", "s": "sz", "r": "lr", "n": "mn"}

_CLASS_OF = np.zeros(256, np.uint8)
_CLASS_OF[ord("0") : ord("9") + 1] = np.arange(ord("0"), ord("9") + 1)
for _sound, _letters in _CLASSES.items():
    _CLASS_OF[list(_letters.encode())] = ord(_sound)


def skeletons(tokens: pa.Array) -> pa.Array:
    """ "christopher" and "kristofer" both become "krstpr". Empty for a token with no consonant."""
    for spelling, sound in _SPELLINGS:
        tokens = pc.replace_substring(tokens, spelling, sound)
    data, offsets = text_bytes(tokens)
    sounds = _CLASS_OF[data]
    owners = lists.owners_of(np.diff(offsets))[sounds > 0]
    sounds = sounds[sounds > 0]
    kept = np.ones(len(sounds), bool)
    kept[1:] = (sounds[1:] != sounds[:-1]) | (owners[1:] != owners[:-1]) | (sounds[1:] <= ord("9"))
    return texts_from(sounds[kept], lists.offsets_of(np.bincount(owners[kept], minlength=len(tokens))))
