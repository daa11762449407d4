"""Sound-alike skeletons of folded tokens: the consonants, with those that spellings confuse made one."""

import numpy as np
import pyarrow as pa

from records import lists
from records.hashing import text_bytes
from records.names import texts_from

# Vowels, h, w and y go altogether: scripts without vowels write them with the same letters.
_CLASSES = {"p": "bpfv", "t": "dt", "k": "cgjkqx", "s": "sz", "r": "lr", "n": "mn"}
# How the first of two letters sounds, where the second changes that.
_FIRST_OF_PAIR = {"s": "ce ci cy cz ch", "k": "zh", "\0": "dg dj dz tc ts tz"}

_SOUND = np.zeros((256, 256), np.uint8)  # by letter and next letter
for _sound, _letters in (_CLASSES | {digit: digit for digit in "0123456789"}).items():
    _SOUND[list(_letters.encode())] = ord(_sound)
for _sound, _pairs in _FIRST_OF_PAIR.items():
    for _pair in _pairs.split():
        _SOUND[ord(_pair[0]), ord(_pair[1])] = ord(_sound)


def skeletons(tokens: pa.Array) -> pa.Array:
    """Both "christopher" and "kristofer" become "krstpr". Empty for a token with no consonant."""
    letters, offsets = text_bytes(tokens)
    following = np.append(letters, np.uint8(0))[1:]
    following[offsets[1:][np.diff(offsets) > 0] - 1] = 0
    sounds, owners = _SOUND[letters, following], lists.owners_of(np.diff(offsets))
    ch = np.flatnonzero((letters == ord("c")) & (following == ord("h")))
    sounds[ch[following[ch + 1] == ord("r")]] = ord("k")
    x = np.flatnonzero(letters == ord("x"))
    sounds, owners = np.insert(sounds, x + 1, ord("s")), np.insert(owners, x + 1, owners[x])
    sounds, owners = sounds[sounds > 0], owners[sounds > 0]
    kept = np.ones(len(sounds), bool)
    kept[1:] = (sounds[1:] != sounds[:-1]) | (owners[1:] != owners[:-1]) | (sounds[1:] <= ord("9"))
    return texts_from(sounds[kept], lists.offsets_of(np.bincount(owners[kept], minlength=len(tokens))))
