"""A table's rows as records."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.columns import tag
from importer.table.lives import approximate_years, ends_of, split_headings
from importer.table.mapping import NAME_PARTS, is_property
from records import identifiers, lists, numbers, schema
from records.column_kinds import Kind, without_placeholders
from records.own_catalogs import Declaration
from records.tables import Table
from records.written_dates import parse_dates
from store.row_models import LONGEST_KEY
from wikidata.genders import genders_from_labels

_ROWS_PER_BATCH = 100_000
_BETWEEN_VALUES = r"\s*[;|\n]\s*"
_BETWEEN_WORDS = r"\s*[;|,\n]\s*"
_BETWEEN_URLS = r"[;,]?\s+|\s*\|\s*"
_QID = r"(?i)(?:^|[/:])(?P<qid>Q[1-9]\d*)$"
_URL = r"(?i)^(?:https?://\S+|[\w-]+(?:\.[\w-]+)+(?:[/?]\S*)?)$"
_INVERTED_NAME = r"^([^,]+), ?([^,]+),?$"
_SUFFIX = r"(?i), (?:[js]r|i+|iv)\.?$"
_FORMATTED_NUMBER = r"^(?:\d+|\d{1,3}(?:[.,'\pZ]\d{3})+)(?:[.,]00?)?$"
_ROUNDED = r"^\d[.,]\d+E\+\d\d$"


@dataclass(frozen=True)
class Records:
    table: pa.Table
    skipped: Counter[str]  # rows, by reason
    unread: Counter[str]  # cells of rows that were kept

    def batches(self) -> Iterator[pa.Table]:
        return (self.table.slice(start, _ROWS_PER_BATCH) for start in range(0, len(self.table), _ROWS_PER_BATCH))


def read_records(table: Table, declaration: Declaration) -> Records:
    cells = _Cells(table, declaration)
    occupations = cells.values("occupation", _BETWEEN_WORDS)
    # A trade in words is found in a description, as on Wikidata's side.
    trades = lists.keep(occupations, _qids(occupations.flatten()).is_null())
    (born, about_born), (died, about_died) = cells.dates("born"), cells.dates("died")
    records = {
        "id": _identifiers(table, *declaration.columns["id"]),
        "kind": pa.repeat(declaration.kind, len(table)),
        "names": _names(cells, declaration.kind),
        "born": born,
        "died": died,
        "gender": genders_from_labels(cells.values("gender", read=_if_gender)),
        **{f"{name}s": cells.values(name, _BETWEEN_WORDS) for name in ("birth_place", "death_place", "place", "genre")},
        "urls": lists.concatenate(
            cells.values("url", _BETWEEN_URLS, _if_url), cells.values("wikidata", _BETWEEN_WORDS, _item_urls)
        ),
        "identifiers": cells.other_identifiers(),
        "occupations": lists.map_values(_qids, occupations),
        "descriptions": lists.concatenate(cells.values("description"), trades, about_born, about_died),
        **dict(zip(("latitude", "longitude"), _position(cells), strict=True)),
    }
    named = lists.lengths(records["names"]) > 0
    complete = schema.complete(pa.table(records), schema.fields(*records))
    return Records(complete.filter(named), +Counter({"no name": int(np.sum(~named))}), +cells.unread)


class _Cells:
    """The cells that fill each field. Those that cannot be read are counted."""

    def __init__(self, table: Table, declaration: Declaration) -> None:
        self._table, self._declaration = table, declaration
        self._nothing = lists.singletons(pa.nulls(len(table), pa.string()))
        self.unread: Counter[str] = Counter()
        self.names = self.values("name")
        # Births and deaths that share a cell, by their header.
        self._lives = {
            header: self._of_column(header, "life", "", _if_life) for header in declaration.columns.get("life", ())
        }
        if declaration.kind == "person" and len(self.names.flatten()):
            self.names, lives = (
                lists.replace_values(self.names, each) for each in split_headings(self.names.flatten())
            )
            self._lives[declaration.columns["name"][0]] = lives

    def values(self, field: str, separator: str = "", read: Callable[[pa.Array], pa.Array] | None = None) -> pa.Array:
        headers = self._declaration.columns.get(field, ())
        return self._together([self._of_column(header, field, separator, read) for header in headers])

    def first(self, field: str, read: Callable[[pa.Array], pa.Array] | None = None) -> pa.Array:
        return lists.firsts(self.values(field, read=read))

    def dates(self, field: str) -> tuple[pa.Array, pa.Array]:
        """The dates, and a description for each approximate one: the linker reads those, and `sync` uploads none."""
        written = [(each, self._of_column(each, field, "", None)) for each in self._declaration.columns.get(field, ())]
        for header, lives in self._lives.items():
            end = ends_of(lives.flatten())[field == "died"]
            written.append((header, lists.replace_values(lives, pc.replace_substring_regex(end, r"^\d{3}$", r"0\0"))))
        exact, described = [], []
        for header, cells in written:
            if len(texts := cells.flatten()):
                years, name = approximate_years(texts), f"the column {header} of {self._table.source}"
                dates = parse_dates(pc.if_else(years.is_null(), texts, None), name, self._declaration.dates)
                self.unread[f"unreadable value in the column {header}"] += pc.coalesce(dates, years).null_count
                exact.append(lists.replace_values(cells, dates))
                described.append(lists.replace_values(cells, pc.binary_join_element_wise(field, years, "or so", " ")))
        return self._together(exact), self._together(described)

    def other_identifiers(self) -> pa.Array:
        def of_property(pid: str) -> pa.Array:
            return self.values(pid, _BETWEEN_VALUES, lambda texts: _identifiers_of(pid, texts))

        return self._together(list(map(of_property, filter(is_property, self._declaration.columns))))

    def _together(self, columns: list[pa.Array]) -> pa.Array:
        return lists.distinct(lists.concatenate(self._nothing, *columns))

    def _of_column(
        self, header: str, field: str, separator: str, read: Callable[[pa.Array], pa.Array] | None
    ) -> pa.Array:
        is_name = field in ("name", "aliases", *NAME_PARTS)
        cells = without_placeholders(self._table[header], Kind.PERSON if is_name else None)
        if field != "url" and not is_property(field):  # For no-break spaces, and digits and letters of full width.
            cells = pc.utf8_normalize(cells, "NFKC")
        values = lists.without_nulls(pc.split_pattern_regex(cells, separator)) if separator else lists.singletons(cells)
        values = lists.keep(values, pc.not_equal(values.flatten(), ""))
        if not read or not len(values.flatten()):
            return values
        found = read(values.flatten())
        self.unread[f"unreadable value in the column {header}"] += found.null_count
        return lists.replace_values(values, found)


def _identifiers(table: Table, header: str) -> pa.Array:
    column = table[header]
    faults = {
        f"is longer than {LONGEST_KEY} bytes": pc.greater(pc.binary_length(column), LONGEST_KEY),
        "holds a line break or another control character": pc.match_substring_regex(column, r"\p{Cc}"),
        "was rounded by a spreadsheet; save the column as text": pc.match_substring_regex(column, _ROUNDED),
    }
    for fault, mask in faults.items():
        if (row := pc.index(mask, True).as_py()) >= 0:
            raise table.error(row, f"the identifier {column[row].as_py()[:40]!r} in {header} {fault}")
    return table.identifiers(header)


def _names(cells: _Cells, kind: str) -> pa.Array:
    given, middle, family = map(cells.first, NAME_PARTS)
    joined = (lists.singletons(_spaced(*parts)) for parts in ((given, middle, family), (given, family)))
    names = lists.concatenate(cells.names, *joined, cells.values("aliases", _BETWEEN_VALUES))
    return lists.distinct(lists.concatenate(names, lists.map_values(_uninverted, names)) if kind == "person" else names)


def _spaced(*parts: pa.Array) -> pa.Array:
    joined = pc.binary_join(lists.concatenate(*map(lists.singletons, parts)), " ")
    return pc.if_else(pc.equal(joined, ""), None, joined)


def _uninverted(names: pa.Array) -> pa.Array:
    """ "Vale, Ada" is also "Ada Vale"."""
    return pc.if_else(
        pc.match_substring_regex(names, _SUFFIX), None, pc.replace_substring_regex(names, _INVERTED_NAME, r"\2 \1")
    )


def _position(cells: _Cells) -> tuple[pa.Array, pa.Array]:
    def degrees(field: str, limit: int) -> pa.Array:
        return numbers.parse_degrees(
            cells.first(field, _where(lambda texts: numbers.parse_degrees(texts, limit))), limit
        )

    north, east = numbers.parse_points(cells.first("coordinates", _where(lambda texts: numbers.parse_points(texts)[0])))
    north, east = (
        lists.to_numpy(pc.coalesce(*each))
        for each in ((degrees("latitude", 90), north), (degrees("longitude", 180), east))
    )
    # Exports put a place whose position they lack at 0, 0.
    unknown = np.isnan(north + east) | ((north == 0) & (east == 0))
    return pa.array(north, mask=unknown), pa.array(east, mask=unknown)


def _where(parse: Callable[[pa.Array], pa.Array]) -> Callable[[pa.Array], pa.Array]:
    """Keeps the texts that `parse` can read."""
    return lambda texts: pc.if_else(parse(texts).is_valid(), texts, None)


def _if_gender(texts: pa.Array) -> pa.Array:
    return genders_from_labels(lists.singletons(pc.utf8_rtrim(texts, ".")))


def _if_life(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.coalesce(*ends_of(texts)).is_valid(), texts, None)


def _identifiers_of(pid: str, texts: pa.Array) -> pa.Array:
    """A cell may hold the address of the identifier's page, or a spreadsheet's number such as 50,566,653."""
    are_urls = pc.match_substring_regex(texts, r"(?i)^(?:https?://|[\w.-]+\.[a-z]+/)")
    paged = lists.apply_where(identifiers.from_urls, texts, are_urls)
    as_written = identifiers.cleaned(tag(pid, texts))
    formatted = pc.if_else(pc.match_substring_regex(texts, _FORMATTED_NUMBER), texts, None)
    digits = pc.replace_substring_regex(formatted, r"[.,]00?$|\D", "")
    own_pages = pc.if_else(pc.starts_with(paged, f"{pid}:"), paged, None)
    return pc.coalesce(own_pages, as_written, identifiers.cleaned(tag(pid, digits)))


def _if_url(texts: pa.Array) -> pa.Array:
    whole = pc.replace_substring_regex(texts, r"(?i)^(?:http(s?)://)?", r"http\1://", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(texts, _URL), whole, None)


def _qids(texts: pa.Array) -> pa.Array:
    return pc.ascii_upper(pc.struct_field(pc.extract_regex(texts, _QID), 0))


def _item_urls(texts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise("https://www.wikidata.org/wiki/", _qids(texts), "")
