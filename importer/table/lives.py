"""A life as libraries write it: "1850-1920", "ca. 1850-", "d. 1920", also after a name."""

import pyarrow as pa
import pyarrow.compute as pc

_ABOUT = r"(?:approximately|approx\.?|about|around|circa|ca?\.?|um|vers|~) ?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = rf"(?:\d\d?[./]\d\d?[./]|\d\d?\.? \pL+\.? |{_MONTH} (?:\d\d?, )?)\d{{4}}|\d{{4}}-\d\d-\d\d"
_END = rf"(?:{_ABOUT})?(?:{_DAY}|\d{{3,4}})\??"
_YEAR = rf"(?:{_ABOUT})?\d{{3,4}}\??"
_DASH, _BORN, _DIED = r" ?[-–—] ?", r"(?:b\.|born|geb\.|\*) ?", r"(?:d\.|died|gest\.|†) ?"
_UNKNOWN = r"(?:\?|\.{3,4})?"
_LIVES = [
    rf"(?:(?P<born>{_END})|{_UNKNOWN}){_DASH}(?:(?P<died>{_END})|{_UNKNOWN})",
    rf"(?:{_BORN}(?P<born>{_END}))?[,; ]*(?:{_DIED}(?P<died>{_END}))?",
]
_AFTER_NAME = (
    rf"(?i)^(?P<name>.*?\pL.*?)(?:, ?| ?\()"
    rf"(?P<life>{_YEAR}{_DASH}(?:{_YEAR}|{_UNKNOWN})|{_DASH}{_YEAR}|(?:{_BORN}|{_DIED}){_YEAR})\)?[.,]?$"
)


def ends_of(lives: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The birth and the death as they are written, or null. A year alone could be either, and is neither."""
    found = [pc.extract_regex(lives, rf"(?i)^[(\[]?{pattern}[)\]]?\.?$") for pattern in _LIVES]
    born, died = (pc.coalesce(*(_group(each, name) for each in found)) for name in ("born", "died"))
    return born, died


def split_headings(names: pa.Array) -> tuple[pa.Array, pa.Array]:
    """ "Twain, Mark, 1835-1910" is a name and a life."""
    dated = pc.if_else(pc.match_substring_regex(names, r"\d{3}"), names, None)
    found = pc.extract_regex(dated, _AFTER_NAME)
    return pc.coalesce(pc.utf8_rtrim(_group(found, "name"), ", "), names), _group(found, "life")


def approximate_years(dates: pa.Array) -> pa.Array:
    """The year of "ca. 1850" or "1850?", and null for any other text."""
    found = pc.extract_regex(dates, rf"(?i)^\[?(?:{_ABOUT}(?P<about>\d{{3,4}})\??|(?P<doubted>\d{{3,4}}) ?\?)\]?$")
    return pc.coalesce(_group(found, "about"), _group(found, "doubted"))


def _group(found: pa.Array, name: str) -> pa.Array:
    texts = pc.struct_field(found, name)
    return pc.if_else(pc.equal(texts, ""), None, texts)
