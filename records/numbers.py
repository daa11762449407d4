"""Numbers, durations, coordinates and phone numbers as people write them. What cannot be read becomes null."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.lists import Array

EARTH_RADIUS = 6_371_008.8  # metres

# A currency or a unit may stand on either side.
_NUMBER = r"^(?:\p{Sc}|[A-Z]{3} )? ?(?P<digits>[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?) ?(?:%|\p{Sc}|\pL{1,3})?$"
_GROUPING = r"(\d)[\pZ'’](\d{3})"
_PLAIN = r"^-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"
_CLOCK = r"^(?:(?P<h>\d{1,3}):)?(?P<m>\d{1,3}):(?P<s>\d\d)$"
_SPELT_DURATION = r"(?i)^(?:(?P<h>\d+) ?h[a-z]* ?)?(?:(?P<m>\d+) ?m(?:in[a-z]*)? ?)(?:(?P<s>\d+) ?s[a-z]*)?$"
_PART = r"\d+(?:\.\d+)?"
_ANGLE = (
    rf"(?i)^(?P<before>[-+NSEW]?) ?(?P<d>{_PART}(?:e-\d+)?) ?[°º]? ?(?:(?P<m>{_PART}) ?['′’] ?)?"
    rf"""(?:(?P<s>{_PART}) ?(?:["″”]|'') ?)?(?P<after>[NSEW]?)$"""
)
_POINTS = [
    r"(?i)^point ?\( ?(?P<longitude>\S+) (?P<latitude>[^ )]+) ?\)$",
    r"(?i)^(?P<latitude>\d[^NS]*[NS])[,; ]+(?P<longitude>\d.*[EW])$",
    r"^[(\[]?(?P<latitude>-?\d+\.\d+) ?[,;/ ] ?(?P<longitude>-?\d+\.\d+)[)\]]?$",
    r"^[(\[]?(?P<latitude>-?\d+,\d+)(?: ?[;/] ?|,? )(?P<longitude>-?\d+,\d+)[)\]]?$",
]
_AFTER_PHONE = r"(?is)\s*(?:[;,]|ext|x|#| or | / ?\+).*"
_PHONE_DIGITS = (6, 15)


def parse_numbers(column: pa.Array, *, decimal_comma: bool = False) -> pa.Array:
    """The column's own values say which mark is the decimal one; `decimal_comma` decides if none does."""

    def parse(texts: pa.Array) -> pa.Array:
        texts = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
        texts = pc.replace_substring_regex(texts, _GROUPING, r"\1\2")
        digits = pc.utf8_ltrim(_group(texts, _NUMBER, "digits"), "+")
        commas, dots = (_count(digits, _decimal_mark(*marks)) for marks in ((",", "."), (".", ",")))
        has_comma = commas > dots or (commas == dots and decimal_comma and _count(digits, ",") > 0)
        plain = pc.replace_substring(pc.replace_substring(digits, "." if has_comma else ",", ""), ",", ".")
        return _floats(plain)

    return lists.on_distinct(parse, column)


def parse_durations(column: pa.Array) -> pa.Array:
    """Seconds, from "3:25", "1:03:25" or "3m 25s"."""

    def seconds(pattern: str) -> pa.Array:
        parts = pc.extract_regex(column, pattern)
        return pa.array(_sexagesimal(parts, "hms") * 3600, mask=lists.to_numpy(parts.is_null()))

    return pc.round(pc.coalesce(seconds(_CLOCK), seconds(_SPELT_DURATION)))


def parse_degrees(column: pa.Array, limit: float) -> pa.Array:
    """Decimal degrees, or degrees, minutes and seconds. `limit` is 90 for latitudes and 180 for longitudes."""
    parts = pc.extract_regex(pc.replace_substring(pc.replace_substring(column, ",", "."), "−", "-"), _ANGLE)
    signs = pc.binary_join_element_wise(pc.struct_field(parts, "before"), pc.struct_field(parts, "after"), "")
    negative = lists.to_numpy(pc.match_substring_regex(signs, "(?i)[-SW]").fill_null(False))
    degrees = _sexagesimal(parts, "dms")
    return pa.array(np.where(negative, -degrees, degrees), mask=lists.to_numpy(parts.is_null()) | (degrees > limit))


def parse_points(column: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Latitudes and longitudes, from "48.86, 2.35", "48°51′N 2°21′E" or "POINT(2.35 48.86)"."""
    latitudes, longitudes = (
        parse_degrees(pc.coalesce(*(_group(column, pattern, name) for pattern in _POINTS)), limit)
        for name, limit in (("latitude", 90), ("longitude", 180))
    )
    return pc.if_else(longitudes.is_valid(), latitudes, None), pc.if_else(latitudes.is_valid(), longitudes, None)


def metres_between(latitudes: Array, longitudes: Array, other_latitudes: Array, other_longitudes: Array) -> Array:
    """Along the great circle, which knows nothing of the date line."""
    north, other_north, east = map(np.radians, (latitudes, other_latitudes, longitudes - other_longitudes))
    half_chord = np.sin((north - other_north) / 2) ** 2 + np.cos(north) * np.cos(other_north) * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS * np.arcsin(np.sqrt(half_chord.clip(0, 1)))


def parse_phones(column: pa.Array) -> pa.Array:
    """The digits of a cell's first number, without extension or leading zeros. Compare them from the end."""
    first = pc.replace_substring(pc.replace_substring_regex(column, _AFTER_PHONE, ""), "(0)", "")
    digits = pc.utf8_ltrim(pc.replace_substring_regex(first, r"\.0$|\D", ""), "0")
    sizes = pc.binary_length(digits)
    fits = pc.and_(pc.greater_equal(sizes, _PHONE_DIGITS[0]), pc.less_equal(sizes, _PHONE_DIGITS[1]))
    return pc.if_else(fits, digits, None)


def _decimal_mark(mark: str, other: str) -> str:
    """What a number shows if this mark cannot be grouping its thousands, or the other one must be."""
    mark, other = f"[{mark}]", f"[{other}]"
    return rf"^[^.,]*{mark}(?:\d\d?|\d{{4,}})$|^-?(?:0?|\d{{4,}}){mark}|{other}.*{mark}|{other}\d+{other}"


def _count(texts: pa.Array, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(texts, pattern), min_count=0).as_py()


def _group(texts: pa.Array, pattern: str, name: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(texts, pattern), name)


def _floats(texts: pa.Array) -> pa.Array:
    numbers = pc.if_else(pc.match_substring_regex(texts, _PLAIN), texts, None).cast(pa.float64())
    return pc.if_else(pc.is_finite(numbers), numbers, None)


def _sexagesimal(parts: pa.Array, names: str) -> Array:
    whole, minutes, seconds = (lists.to_numpy(_floats(pc.struct_field(parts, name)).fill_null(0)) for name in names)
    return whole + minutes / 60 + seconds / 3600
