"""Which columns are compared, with which, and as what: inferred from the tables, and corrected by the user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Indel
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from records import lists
from records.column_kinds import Column, Kind, header_words, infer_columns
from records.lists import Array
from records.names import split_words
from records.tables import Table, plain_header
from runtime.errors import CatalinkError
from runtime.progress import note

MOST_FIELDS = 100

_NAME_PARTS = ("given_name", "middle_name", "family_name")
# Headers that differ only in these words are parts of one thing: "first name" and "surname", but not "father's name".
_PART_WORDS = {
    Kind.PERSON: "first last given family middle full name and firstname lastname forename forenames surname "
    "givenname familyname middlename fullname fname lname vorname nachname prenom nom",
    Kind.ADDRESS: "address addr street house number no line 1 2 3",
    Kind.COORDINATE: "lat latitude breitengrad lon lng long longitude langengrad",
}
_WORDED = {Kind.PERSON, Kind.TITLE, Kind.ADDRESS, Kind.TEXT, Kind.CATEGORY, Kind.CATEGORIES}
_SAMPLE = 20_000
_LEAST_FIT = 0.75


@dataclass(frozen=True)
class Hints:
    """What the user knows better. A header may be in any case, and in either table."""

    ids: Sequence[str] = ()  # the column of identifiers: one for both tables, or one for each
    ignore: Sequence[str] = ()
    kinds: Mapping[str, str] = field(default_factory=dict)
    align: Mapping[str, str] = field(default_factory=dict)  # a header of the left table, and one of the right
    dates: str | None = None  # day-first or month-first


@dataclass(frozen=True)
class Group:
    """Columns of one table that make one value, as a first name and a surname do."""

    kind: Kind
    role: str
    headers: tuple[str, ...]

    @property
    def name(self) -> str:
        return " + ".join(self.headers)

    @cached_property
    def plain_name(self) -> str:
        return plain_header(self.name)


@dataclass(frozen=True)
class Layout:
    ids: list[str | None]  # for each table; None where its rows are numbered
    fields: list[tuple[Group, ...]]  # a group from each table, all of one kind
    unused: list[tuple[int, Group, str]]  # the table's position, the columns and the reason


def infer_layout(tables: Sequence[Table], hints: Hints) -> Layout:
    for name in [*hints.ignore, *hints.kinds]:
        if not any(table.find(name) for table in tables):
            tables[0].header(name)
    if len(hints.ids) > len(tables):
        raise CatalinkError("give one column of identifiers for each table at most")
    named = [*hints.ids, *hints.ids, "", ""][: len(tables)]
    ids = [table.header(name) if name else _id_column(table, hints) for table, name in zip(tables, named, strict=True)]
    groups, unused = [], []
    for side, (table, id_header) in enumerate(zip(tables, ids, strict=True)):
        kinds = {name: kind for name, kind in hints.kinds.items() if table.find(name)}
        used = []
        for column in infer_columns(table, kinds):
            if column.header == id_header:
                continue
            if reason := _why_unused(table, column, hints, alone=len(tables) == 1):
                unused.append((side, Group(column.kind, column.role, (column.header,)), reason))
            else:
                used.append(column)
        groups.append(_grouped(used))
    fields = _lined_up(tables, groups, hints) if len(tables) == 2 else list(zip(*groups, strict=True))
    for side, of_table in enumerate(groups):
        taken = {each[side].headers for each in fields}
        unused += [
            (side, group, "nothing like it in the other table") for group in of_table if group.headers not in taken
        ]
    if not 0 < len(fields) <= MOST_FIELDS:
        sources = " and ".join(table.source for table in tables)
        advice = "leave some out with --ignore" if fields else "see --kind and --align"
        raise CatalinkError(
            f"{sources}: {len(fields)} columns to compare, where 1 to {MOST_FIELDS} are needed; {advice}"
        )
    return Layout(ids, fields, unused)


def _id_column(table: Table, hints: Hints) -> str | None:
    """A column named "id" is meant as one, so its faults are reported, unless it is ignored."""
    named, first = table.find("id"), next(iter(table.columns), "")
    if named and "id" not in map(plain_header, hints.ignore):
        return named
    likely = [header for header in (named, first) if header and header_words(header)[-1:] == ["id"]]
    for header in dict.fromkeys(likely):
        try:
            table.identifiers(header)
        except CatalinkError as fault:
            if plain_header(header) not in map(plain_header, hints.ignore):
                note(f"{fault}, so this column does not identify the rows.")
        else:
            return header
    return None


def _why_unused(table: Table, column: Column, hints: Hints, *, alone: bool) -> str:
    def among(names: Sequence[str]) -> bool:
        """A nested column goes with its parent."""
        return any(f"{plain_header(column.header)}.".startswith(f"{plain_header(name)}.") for name in names)

    if among(hints.ignore):
        return "ignored"
    if column.kind == Kind.EMPTY:
        return "empty"
    if among([*hints.kinds, *hints.align, *hints.align.values()]) or column.kind not in (Kind.CODE, Kind.NUMBER):
        return ""
    values = table[column.header]
    if values[:_SAMPLE].to_pylist() in ([str(row + start) for row in range(len(values[:_SAMPLE]))] for start in (0, 1)):
        return "numbers the rows"
    is_key = alone and column.role == "identifier" and len(values.unique()) == len(values)
    return "differs in every row" if is_key else ""


def _grouped(columns: list[Column]) -> list[Group]:
    has_parts = any(column.role in _NAME_PARTS and column.kind == Kind.PERSON for column in columns)
    parts: dict[tuple[object, ...], list[Column]] = {}
    for column in columns:
        kind = Kind.COORDINATE if column.kind in (Kind.LATITUDE, Kind.LONGITUDE) else column.kind
        kind = Kind.PERSON if has_parts and kind == Kind.TITLE and _is_full_name(column) else kind
        joins = kind in _PART_WORDS and column.kind != Kind.COORDINATE
        rest = [word for word in header_words(column.header) if word not in _PART_WORDS.get(kind, "").split()]
        parts.setdefault((kind, *rest) if joins else (kind, column.header, None), []).append(column)
    return [group for key, members in parts.items() for group in _joined(Kind(str(key[0])), members)]


def _is_full_name(column: Column) -> bool:
    return set(header_words(column.header)) <= set(_PART_WORDS[Kind.PERSON].split())


def _joined(kind: Kind, members: list[Column]) -> list[Group]:
    if members[0].kind in (Kind.LATITUDE, Kind.LONGITUDE):
        members = sorted(members, key=lambda column: column.kind)
        if [column.kind for column in members] != [Kind.LATITUDE, Kind.LONGITUDE]:
            return [Group(Kind.NUMBER, column.role, (column.header,)) for column in members]
    elif kind == Kind.PERSON:
        members = sorted(members, key=lambda each: _NAME_PARTS.index(each.role) if each.role in _NAME_PARTS else -1)
    role = "name" if members[-1].role in _NAME_PARTS else members[0].role
    return [Group(kind, "coordinate" if kind == Kind.COORDINATE else role, tuple(each.header for each in members))]


def _lined_up(tables: Sequence[Table], groups: list[list[Group]], hints: Hints) -> list[tuple[Group, ...]]:
    words = [[_words(table, group) for group in of_table] for table, of_table in zip(tables, groups, strict=True)]
    fit = _overlaps(*words)
    for ours, theirs in np.ndindex(fit.shape):
        fit[ours, theirs] = _fit(groups[0][ours], groups[1][theirs], float(fit[ours, theirs]))
    for names in hints.align.items():
        ours, theirs = (_position(*each) for each in zip(tables, groups, names, strict=True))
        fit[ours, theirs] = 1000
    chosen = zip(*linear_sum_assignment(np.where(fit >= _LEAST_FIT, fit, 0), maximize=True), strict=True)
    return [
        _of_one_kind(hints, groups[0][ours], groups[1][theirs])
        for ours, theirs in chosen
        if fit[ours, theirs] >= _LEAST_FIT
    ]


def _position(table: Table, groups: list[Group], name: str) -> int:
    header = table.header(name)
    for position, group in enumerate(groups):
        if header in group.headers:
            return position
    raise CatalinkError(
        f"the column {header} of {table.source} cannot be lined up: it is empty, ignored or the identifier"
    )


def _fit(ours: Group, theirs: Group, overlap: float) -> float:
    if (ours.kind == Kind.COORDINATE) != (theirs.kind == Kind.COORDINATE):
        return 0
    # Each table's own identifiers, or a date of birth and one of death, only look alike.
    if ("identifier" in (ours.role, theirs.role) and not overlap) or {ours.role, theirs.role} == {"born", "died"}:
        return 0
    spelling = Indel.normalized_similarity(ours.plain_name, theirs.plain_name)
    kinds = 0.4 if ours.kind == theirs.kind else 0.2 * ({ours.kind, theirs.kind} <= _WORDED)
    return spelling**3 + kinds + 0.5 * (ours.role == theirs.role != "") + 1.5 * overlap


def _of_one_kind(hints: Hints, *groups: Group) -> tuple[Group, ...]:
    """The kind that the user gave to either, or else the one that can hold the values of both."""
    kinds = {group.kind for group in groups}
    if len(kinds) > 1 and Kind.COORDINATE in kinds:
        raise CatalinkError(f"{groups[0].name} and {groups[1].name} cannot be lined up: only one is a coordinate")
    order = [Kind.TEXT, Kind.ADDRESS, Kind.PERSON, Kind.CATEGORIES, Kind.TITLE, Kind.PHONE, Kind.DATE, Kind.DURATION]
    named = set(map(plain_header, hints.kinds))
    given = [group.kind for group in groups if named & set(map(plain_header, group.headers))]
    kind = next((kind for kind in [*given, *order, Kind.CODE] if kind in kinds), groups[0].kind)
    return tuple(replace(group, kind=kind) for group in groups)


def _words(table: Table, group: Group) -> pa.Array:
    texts = pa.concat_arrays([table[header].drop_null()[:_SAMPLE] for header in group.headers])
    return split_words(texts).vocabulary.unique()


def _overlaps(ours: list[pa.Array], theirs: list[pa.Array]) -> Array:
    """The cosine of each of our sets of words with each of theirs."""
    encoded = pc.dictionary_encode(pa.concat_arrays([pa.array([], pa.string()), *ours, *theirs]))
    sizes = np.array([len(each) for each in (*ours, *theirs)], int)
    contents = np.ones(sizes.sum()), lists.to_numpy(encoded.indices), lists.offsets_of(sizes)
    held, split = sparse.csr_array(contents, shape=(len(sizes), len(encoded.dictionary))), len(ours)
    return (held[:split] @ held[split:].T).toarray() / np.sqrt(np.outer(sizes[:split], sizes[split:])).clip(1)
