"""The compared columns, cleaned. The rows of the second table, if there is one, follow those of the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.preprocessing import normalize

from linker.features.tokens import Vocabulary
from linker.tables.layout import Group, Layout
from records import lists, numbers, urls
from records.column_kinds import Kind, street_words, without_placeholders
from records.hashing import mix, text_bytes
from records.lists import Array
from records.names import Tokens, fold, split_words
from records.tables import Table
from records.written_dates import parse_dates, parse_short_years
from runtime.parallel import map_partitions

NAMED = (Kind.PERSON, Kind.TITLE, Kind.ADDRESS)
WORDED = (*NAMED, Kind.TEXT, Kind.CATEGORIES, Kind.CATEGORY)

_LONGEST_TEXT = 2000  # characters
# A small table shows a name to be no rarer than one in its few rows, and most names are.
_UNSEEN_ROWS = 500
_PHONE_DIGITS = (7, 9)  # compared from the end, since only some numbers have their country or area code
_SECONDS_IN_UNIT = np.array([1, 0.001, 60])


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    role: str
    codes: Array  # each row's position in `values`, or -1
    values: pa.Array  # distinct: text, numbers or, for coordinates, structs
    written: pa.Array  # each row's cell

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))

    @cached_property
    def value_rarity(self) -> Array:
        """In bits, as every rarity is."""
        return self.rarity_of(self.counts)

    @cached_property
    def tokens(self) -> Tokens:
        """Of the values."""
        return Tokens.of_folded(self.values)

    @cached_property
    def token_rarity(self) -> Array:
        tokens = self.tokens
        return self.rarity_of(np.bincount(tokens.codes, self.counts[tokens.owners], len(tokens.vocabulary)))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.tokens.vocabulary, lambda _: self.token_rarity)

    @cached_property
    def word_vectors(self) -> sparse.csr_array:
        return unit_vectors(self.tokens.codes, self.tokens.sizes, self.token_rarity)

    @cached_property
    def trigram_vectors(self) -> sparse.csr_array:
        """Of the values without their spaces."""
        data, offsets = text_bytes(
            pc.binary_join_element_wise("^", pc.replace_substring(self.values, " ", ""), "$", "")
        )
        sizes = np.diff(offsets) - 2
        starts, data = lists.ranges(offsets[:-1], sizes), data.astype(np.int32)
        trigrams = pd.factorize(data[starts] << 16 | data[starts + 1] << 8 | data[starts + 2])[0]
        return unit_vectors(trigrams, sizes, self.rarity_of(np.bincount(trigrams, np.repeat(self.counts, sizes))))

    @cached_property
    def examples(self) -> pa.Array:
        """One way in which each value is written."""
        rows = np.flatnonzero(self.codes >= 0)
        return self.written.take(rows[np.unique(self.codes[rows], return_index=True)[1]])

    @cached_property
    def points(self) -> Array:
        """The latitudes and the longitudes."""
        return np.array([lists.to_numpy(part) for part in self.values.flatten()])

    def rarity(self, tokens: pa.Array) -> Array:
        return self.token_rarity[lists.to_numpy(pc.index_in(tokens, self.tokens.vocabulary))]

    def rarity_of(self, counts: Array) -> Array:
        rows = self.counts.sum() + (0 if self.kind in (Kind.CATEGORY, Kind.CATEGORIES) else _UNSEEN_ROWS)
        return np.log2((rows + 1) / counts.clip(1)).clip(0.01).astype(np.float32)


def unit_vectors(columns: Array, sizes: Array, weights: Array) -> sparse.csr_array:
    """A row for each `sizes` of the columns, in which a repeat counts once."""
    contents = np.ones(len(columns), np.float32), columns, lists.offsets_of(sizes)
    matrix = sparse.csr_array(contents, shape=(len(sizes), max(len(weights), 1)), copy=True)
    matrix.sum_duplicates()
    matrix.data = weights[matrix.indices].astype(np.float32)
    return normalize(matrix, copy=False) if len(sizes) else matrix


def first_copies(fields: list[Field]) -> Array:
    """For each row, the first that equals it in every field. A row that says less than most equals only itself."""
    hashes = np.zeros(len(fields[0].codes), np.uint64)
    for field in fields:
        hashes = mix(hashes + (field.codes + 1).astype(np.uint64))
    codes, filled = pd.factorize(hashes)[0], np.sum([field.codes >= 0 for field in fields], axis=0)
    first = np.unique(codes, return_index=True)[1][codes]
    return np.where(filled >= max(np.median(filled), 1), first, np.arange(len(codes)))


def make_fields(tables: Sequence[Table], layout: Layout, date_order: str | None) -> list[Field]:
    def make(groups: tuple[Group, ...]) -> Field:
        sides = list(zip(tables, groups, strict=True))
        kind, role = groups[0].kind, groups[0].role or groups[-1].role
        cleaned = pa.concat_arrays([_cleaned(table, group, date_order) for table, group in sides])
        written = pa.concat_arrays([_cells(table, group) for table, group in sides])
        if kind == Kind.COORDINATE:
            known = lists.to_numpy(cleaned.is_valid())
            return Field(
                groups[0].name, kind, role, np.where(known, known.cumsum() - 1, -1), cleaned.drop_null(), written
            )
        encoded = pc.dictionary_encode(_in_common(kind, cleaned, written))
        return Field(
            groups[0].name, kind, role, lists.to_numpy(encoded.indices.fill_null(-1)), encoded.dictionary, written
        )

    return [field for field in map_partitions(make, layout.fields) if len(field.values)]


def _cells(table: Table, group: Group) -> pa.Array:
    first, *others = (without_placeholders(table[header], group.kind) for header in group.headers)
    if not others:
        return first
    joined = pc.binary_join_element_wise(first, *others, " ", null_handling="replace")
    return _or_null(pc.utf8_trim_whitespace(joined))


def _cleaned(table: Table, group: Group, date_order: str | None) -> pa.Array:
    if group.kind == Kind.COORDINATE:
        return _points([table[header] for header in group.headers])
    cells = _cells(table, group)
    match group.kind:
        case Kind.NUMBER:
            return numbers.parse_numbers(cells, decimal_comma=table.decimal_comma)
        case Kind.DURATION:
            plain = numbers.parse_numbers(cells, decimal_comma=table.decimal_comma)
            return pc.coalesce(lists.on_distinct(numbers.parse_durations, cells), plain)
        case Kind.DATE:
            dates = parse_dates(cells, f"the column {group.name} of {table.source}", date_order)
            # A date with a slip in it is still close to the right one.
            read = pc.coalesce(dates, lists.on_distinct(parse_short_years, cells), cells)
            return _or_null(lists.on_distinct(lambda texts: pc.replace_substring_regex(texts, r"\D", ""), read))
        case Kind.PHONE:
            return lists.on_distinct(numbers.parse_phones, cells)
    return _or_null(lists.on_distinct(lambda texts: _folded(texts, group), cells))


def _folded(texts: pa.Array, group: Group) -> pa.Array:
    texts = pc.utf8_slice_codeunits(texts, 0, _LONGEST_TEXT)
    match group.kind:
        case Kind.URL:
            return urls.canonical(lists.firsts(pc.split_pattern(texts, "; ", max_splits=1)))
        case Kind.EMAIL:
            return pc.utf8_lower(texts)
        case Kind.CODE:
            # A spreadsheet drops the zeros that a code starts with, and an export may end it in ".0".
            return pc.utf8_ltrim(split_words(pc.replace_substring_regex(texts, r"^(\d+)[.,]0$", r"\1")).joined(""), "0")
        case Kind.TEXT | Kind.CATEGORIES:
            return split_words(texts).joined()
        case Kind.ADDRESS:
            return _abbreviated(split_words(pc.utf8_slice_codeunits(texts, 0, 300))).joined()
    folded = fold(texts)
    return pc.binary_join(lists.distinct(pc.split_pattern(folded, " ")), " ") if len(group.headers) > 1 else folded


def _abbreviated(words: Tokens) -> Tokens:
    short = {word: line[0] for line in street_words() + street_words("compass_words") for word in line}
    found = pa.array(short.values()).take(pc.index_in(words.vocabulary, pa.array(short)))
    plain = pc.replace_substring_regex(words.vocabulary, r"^(\d+)(?:st|nd|rd|th)$", r"\1")
    return Tokens(pc.coalesce(found, plain), words.codes, words.sizes)


def _points(columns: list[pa.Array]) -> pa.Array:
    if len(columns) == 1:
        parts = list(numbers.parse_points(columns[0]))
    else:
        parts = [numbers.parse_degrees(column, limit) for column, limit in zip(columns, (90, 180), strict=True)]
    north, east = map(lists.to_numpy, parts)
    # Exports put a place whose position they lack at 0, 0.
    unknown = np.isnan(north + east) | ((north == 0) & (east == 0))
    return pa.StructArray.from_arrays(parts, ["latitude", "longitude"], mask=pa.array(unknown))


def _in_common(kind: Kind, cleaned: pa.Array, written: pa.Array) -> pa.Array:
    """The cleaning that depends on the values of both tables."""
    if kind == Kind.PHONE and cleaned.null_count < len(cleaned):
        shortest = pc.quantile(pc.binary_length(cleaned), 0.05)[0].as_py()
        return pc.utf8_slice_codeunits(cleaned, -int(np.clip(shortest, *_PHONE_DIGITS)))
    if kind == Kind.DURATION and (usual := pc.approximate_median(numbers.parse_durations(written[:10_000])).as_py()):
        # A bare number is in whichever unit brings it nearest to the durations that state theirs.
        choices = lists.to_numpy(cleaned)[:, None] * _SECONDS_IN_UNIT
        nearest = np.abs(np.log(np.nan_to_num(choices).clip(1e-9) / usual)).argmin(axis=1)
        nearest[lists.to_numpy(lists.on_distinct(numbers.parse_durations, written).is_valid())] = 0
        return pa.array(np.floor(choices[np.arange(len(choices)), nearest] + 0.05), from_pandas=True)
    return cleaned


def _or_null(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(texts, ""), None, texts)
