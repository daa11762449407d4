"""Discogs' conventions in names and profiles."""

import pyarrow as pa
import pyarrow.compute as pc

from records import lists

_SUFFIX = r" \((?P<number>\d+)\)$"
_PLACEHOLDER_NAMES = pa.array(["Various", "Various Artists", "Unknown Artist", "No Artist", "Traditional"])
# In small letters it mostly starts a hint on a real artist's page: "Do not use this for the UK band".
_DO_NOT_USE = r"DO NOT USE|(?im:^\W*(?:please )?do not use(?:[.!]|\s*$))"
_MARKUP = (
    (r"(?i)\[[mr]=\d+\]|\[[aglmr]\d+\]|\[/?[biu]\]|\[url(?:=[^\]]*)?\]|\[/url\]|\r", ""),
    (r"(?i)\[[agl]=([^\]]*?)(?: \(\d+\))?\]", r"\1"),
)


def without_suffix(names: pa.Array) -> pa.Array:
    """The second artist called Cream is `Cream (2)`."""
    return lists.apply_where(lambda few: pc.replace_substring_regex(few, _SUFFIX, ""), names, pc.ends_with(names, ")"))


def namesake_numbers(names: pa.Array) -> pa.Array:
    return pc.struct_field(pc.extract_regex(names, _SUFFIX), "number")


def without_markup(profiles: pa.Array) -> pa.Array:
    """Links become their text, and those that hold only an identifier go."""
    for pattern, replacement in _MARKUP:
        profiles = pc.replace_substring_regex(profiles, pattern, replacement)
    return profiles


def trimmed(texts: pa.Array) -> pa.Array:
    """Without white space at the ends, and null where nothing else is left."""
    texts = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.equal(texts, ""), None, texts)


def trimmed_lists(column: pa.Array) -> pa.Array:
    return lists.replace_values(column, trimmed(lists.whole(column).flatten()))


def are_placeholder_names(names: pa.Array) -> pa.Array:
    return pc.is_in(names, _PLACEHOLDER_NAMES)


def say_do_not_use(profiles: pa.Array) -> pa.Array:
    return pc.match_substring_regex(profiles, _DO_NOT_USE).fill_null(False)
