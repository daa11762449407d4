"""Which script a name is written in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists

LATIN, HAN, KANA, HANGUL = "Latin", "Han", "Kana", "Hangul"
JAPANESE = "Japanese"  # the reading of a name in Han characters; no name is found to be in it

# The first that occurs in a name is its script, so a name of kanji and kana counts as Han.
_PATTERNS = {
    "Cyrillic": r"\p{Cyrillic}",
    HAN: r"\p{Han}",
    "Arabic": r"\p{Arabic}",
    KANA: r"[\p{Katakana}\p{Hiragana}]",
    "Hebrew": r"\p{Hebrew}",
    HANGUL: r"\p{Hangul}",
    "Greek": r"\p{Greek}",
    "Armenian": r"\p{Armenian}",
    "Georgian": r"\p{Georgian}",
    "Indic": r"[\x{0900}-\x{0DFF}]",
    "Thai": r"\p{Thai}",
    "Other": r"[^\P{L}\p{Latin}\p{Common}]",
}
SCRIPTS = [LATIN, *_PATTERNS, JAPANESE]


def scripts_of(names: pa.Array) -> lists.Array:
    """Positions in `SCRIPTS`. A name with no letter of another script counts as Latin, which is 0."""
    scripts = np.zeros(len(names), np.int8)
    undecided = np.flatnonzero(~lists.to_numpy(pc.string_is_ascii(names)))
    for number, pattern in enumerate(_PATTERNS.values(), start=1):
        found = lists.to_numpy(pc.match_substring_regex(names.take(undecided), pattern))
        scripts[undecided[found]] = number
        undecided = undecided[~found]
    return scripts


def script_counts(names: pa.Array) -> tuple[lists.Array, lists.Array]:
    """For a list column: how many Latin names each row has, and how many others."""
    values, owners = lists.flatten(names)
    foreign = np.bincount(owners[scripts_of(values) > 0], minlength=len(names))
    return lists.lengths(names) - foreign, foreign
