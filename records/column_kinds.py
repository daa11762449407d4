"""What each column of a table holds, told from its header and from a sample of its values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from records import lists
from records.declared import declared, word_list
from records.names import split_words
from records.numbers import parse_degrees, parse_durations, parse_numbers, parse_phones, parse_points
from records.tables import Table
from records.written_dates import DAY_NUMBER, parse_date, without_time
from runtime.errors import CatalinkError

_SAMPLE = 2000
_MOST, _HALF = 0.8, 0.5
_FEWEST_PLACEHOLDERS, _LEAST_PLACEHOLDER_SHARE = 5, 0.01
_LONG_TEXT = 15  # words
_PERSON_ROLES = ("given_name", "middle_name", "family_name", "people")
_CATEGORY_ROLES = ("gender", "city", "state", "country", "birth_place", "death_place")

_URL = r"(?i)^(?:https?://|www\.)\S+|^[\w.-]+\.(?:com|org|net|edu|gov)(?:/\S*)?$"
_EMAIL = r"^[^@\s]+@[^@\s]+\.\S+"
_PHONE = r"^(?:\+\d[\d ()./-]{7,}|\(\d{2,5}\)\s?[\d .-]{6,}|\d{3}[ .-]\d{3}[ .-]\d{4})$"
_SHORT_YEAR = r"^'?(?:\d\d){1,2}$"
_YEAR = r"^(?:1[4-9]|20)\d\d$"


class Kind(StrEnum):
    PERSON = "person"  # a person's name, a part of one, or several names
    TITLE = "title"  # the name of anything else
    DATE = "date"
    ADDRESS = "address"
    PHONE = "phone"
    URL = "url"
    EMAIL = "email"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    COORDINATE = "coordinate"  # both in one cell
    CATEGORIES = "categories"  # a list in each cell
    CATEGORY = "category"
    NUMBER = "number"
    DURATION = "duration"
    CODE = "code"  # a postcode or an identifier, in which each character counts
    TEXT = "text"
    EMPTY = "empty"


@dataclass(frozen=True)
class Column:
    header: str
    kind: Kind
    role: str  # what the header suggests, such as "born" or "postcode" (see data/columns.toml), or ""


def infer_columns(table: Table, corrections: Mapping[str, str] | None = None) -> list[Column]:
    """`corrections` gives the kind for some headers."""
    given = {table.header(name): _named_kind(kind) for name, kind in (corrections or {}).items()}
    roles = {header: role_of(header) for header in table.columns}
    return [Column(name, given.get(name) or _Sample(table[name]).kind(role), role) for name, role in roles.items()]


def header_words(header: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", anyascii(header)).lower())


def role_of(header: str) -> str:
    """In a nested header, such as "address.city", the last part that suggests anything decides."""
    for part in reversed(header.split(".")):
        words = header_words(part)
        # "First name" and "firstname" are one header, and so are "place of birth" and "birthplace".
        forms = {first + second for first in words for second in ["", *words]}
        forms |= {f"{words[0]}name"} if words in (["first"], ["last"], ["given"], ["family"]) else set()
        if role := next((role for role, known in _role_words().items() if forms & known), ""):
            return role
    return ""


def without_placeholders(column: pa.Array, kind: Kind | None = None) -> pa.Array:
    """ "NULL" or "n/a" all over a column means nothing. A lone one is a value, and so is a person named Na or Null."""
    words = declared("columns")["values"]["placeholders"]
    found = pc.index_in(pc.ascii_lower(column), pa.array(words))
    counts = np.bincount(lists.to_numpy(found.drop_null()), minlength=len(words))
    common = counts >= max(_FEWEST_PLACEHOLDERS, _LEAST_PLACEHOLDER_SHARE * len(column))
    empty = pa.array(common).take(found).fill_null(False)
    if kind == Kind.PERSON:
        empty = pc.and_not(empty, pc.is_in(column, pa.array(["Na", "Nan", "Null"])))
    return pc.if_else(empty, None, column)


def street_words(name: str = "street_words") -> list[list[str]]:
    return [line.split() for line in declared("columns")["values"][name].splitlines()]


def _named_kind(name: str) -> Kind:
    if name.strip().lower() not in list(Kind):
        raise CatalinkError(f"{name!r} is no kind of column; choose from {', '.join(Kind)}")
    return Kind(name.strip().lower())


@cache
def _role_words() -> dict[str, set[str]]:
    return {role: set(words.split()) for role, words in declared("columns")["roles"].items()}


class _Sample:
    def __init__(self, column: pa.Array) -> None:
        filled = column.drop_null()
        spread = filled.take(np.linspace(0, len(filled) - 1, min(len(filled), _SAMPLE)).astype(int))
        cleaned = without_placeholders(spread).drop_null()
        self.values = cleaned if len(cleaned) else spread

    def kind(self, role: str) -> Kind:
        if not len(self.values):
            return Kind.EMPTY
        return self._by_role(role) or self._by_form(role) or self._by_words(role)

    def _by_role(self, role: str) -> Kind | None:
        """The header is believed where the values bear it out."""
        match role:
            case "latitude" | "longitude" if self._parsed(parse_degrees(self.values, 180)) > _HALF:
                return Kind(role)
            case "phone" | "fax" if self._parsed(parse_phones(self.values)) > _HALF:
                return Kind.PHONE
            case "born" | "died" | "date" if self._dates > _HALF or self._share(f"{_SHORT_YEAR}|{DAY_NUMBER}") > _HALF:
                return Kind.DATE
            case "duration" if self._parsed(pc.coalesce(parse_durations(self.values), self._numbers)) > _HALF:
                return Kind.DURATION
            case "postcode":
                return Kind.CODE
            case "identifier" if self._share(_URL) < _HALF and self._word_count < 6:
                return Kind.CODE
        return None

    def _by_form(self, role: str) -> Kind | None:
        if self._share(_EMAIL) > _HALF:
            return Kind.EMAIL
        if self._share(_URL) > _HALF:
            return Kind.URL
        if role == "name" or role in _PERSON_ROLES:  # "1984" is a title.
            return None
        if self._parsed(parse_points(self.values)[0]) > _MOST:
            return Kind.COORDINATE
        if self._share(_PHONE) > _HALF:
            return Kind.PHONE
        if self._dates > _MOST and (self._share(r"^-?\d{4}$") < _HALF or self._share(_YEAR) > 0.95):
            return Kind.DATE
        if self._parsed(parse_durations(self.values)) > _MOST:
            return Kind.DURATION
        if self._parsed(self._numbers) > _MOST and role != "address":
            is_whole = self._share(r"^\d+$") > _MOST
            return Kind.CODE if is_whole and self._share(r"^0\d{3}|^\d{5}") > _HALF else Kind.NUMBER
        return None

    def _by_words(self, role: str) -> Kind:
        if role == "description" or (self._word_count > _LONG_TEXT and role not in ("name", "people", "address")):
            return Kind.TEXT
        if role in _PERSON_ROLES:
            return Kind.PERSON
        if role in _CATEGORY_ROLES:
            return Kind.CATEGORY
        streets = self._holding([word for line in street_words() for word in line])
        if role == "address" or (role != "name" and streets > _HALF and self._share(r"\d") > _HALF):
            return Kind.ADDRESS
        repeats = len(self.values) >= 20 and len(self.values.unique()) < 0.1 * len(self.values)
        if role == "categories" or (role != "name" and repeats):
            return Kind.CATEGORIES if self._share("[,;|]") > 0.1 else Kind.CATEGORY
        if self._holding(word_list("nicknames")) > 0.25 and self._share(r"\d") < 0.1:
            return Kind.PERSON
        return Kind.CODE if role != "name" and self._share(r"^\S*\d\S*(?: \S*\d\S*)?$") > _MOST else Kind.TITLE

    def _share(self, pattern: str) -> float:
        return float(lists.to_numpy(pc.match_substring_regex(self.values, pattern)).mean())

    def _parsed(self, parsed: pa.Array) -> float:
        return 1 - parsed.null_count / len(parsed)

    def _holding(self, words: list[str]) -> float:
        tokens = split_words(self.values)
        return len(np.unique(tokens.owners[tokens.are_in(words)])) / len(self.values)

    @cached_property
    def _word_count(self) -> float:
        return float(split_words(self.values).sizes.mean())

    @cached_property
    def _numbers(self) -> pa.Array:
        return parse_numbers(self.values)

    @cached_property
    def _dates(self) -> float:
        texts = without_time(self.values[:: 1 + len(self.values) // 200]).to_pylist()
        read = [parse_date(text, day_first=True) or parse_date(text, day_first=False) for text in texts]
        return sum(map(bool, read)) / len(read)
