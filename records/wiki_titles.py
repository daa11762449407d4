"""Wikipedia's titles in one spelling, and their keys."""

from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.hashing import hash_texts
from records.lists import Array
from records.text_keys import simplifier


def tidy_titles(titles: pa.Array, capitalise: bool = True) -> pa.Array:
    """As MediaWiki reads a link's target: no section, no underscores, and a capital first letter."""
    titles = lists.apply_where(_tidy, titles, pc.match_substring_regex(titles, r"[#_%\t\xa0\x{200e}\x{200f}]|  "))
    titles = pc.utf8_trim(titles, " ")
    return lists.apply_where(_capitalised, titles, pc.utf8_is_lower(_first(titles))) if capitalise else titles


def title_keys(titles: pa.Array, language: str) -> Array:
    if language == "zh" and len(titles):  # No title holds a line break.
        titles = pa.array(simplifier()("\n".join(titles.to_pylist())).split("\n"), pa.string())
    return hash_texts(titles)


def _tidy(titles: pa.Array) -> pa.Array:
    titles = lists.map_where(unquote, titles, pc.match_substring(titles, "%"))
    titles = pc.replace_substring_regex(titles, r"(?s)#.*|[\x{200e}\x{200f}\x00]", "")
    return pc.replace_substring_regex(titles, r"[\s_\xa0]+", " ")


def _first(titles: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(titles, 0, 1)


def _capitalised(titles: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(pc.utf8_upper(_first(titles)), pc.utf8_slice_codeunits(titles, 1), "")
