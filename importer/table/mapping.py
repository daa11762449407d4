"""Which column fills which field. A doubtful column is left out, since a wrong one would count as evidence."""

import re
from collections.abc import Iterable

from records.column_kinds import Column, Kind, header_words, infer_columns
from records.declared import declared
from records.own_catalogs import Declaration
from records.tables import Table
from runtime.errors import CatalinkError
from runtime.output import print_table

Columns = dict[str, tuple[str, ...]]  # headers by field

NAME_PARTS = ("given_name", "middle_name", "family_name")
FIELDS = (
    *("id", "name", "aliases", *NAME_PARTS, "born", "died", "life", "gender", "birth_place", "death_place", "place"),
    *("url", "occupation", "genre", "description", "latitude", "longitude", "coordinates", "wikidata"),
)
_SINGLE = ("id", *NAME_PARTS, "latitude", "longitude", "coordinates")
_SYNONYMS = {
    **{f"{name}s": name for name in FIELDS},
    "identifier": "id",
    "title": "name",
    "alias": "aliases",
    "date": "born",
    "year": "born",
    "dates": "life",
    "lifespan": "life",
    "lat": "latitude",
    "lon": "longitude",
    "coordinate": "coordinates",
    "qid": "wikidata",
}
_FIELD_OF_KIND = {
    Kind.LATITUDE: "latitude",
    Kind.LONGITUDE: "longitude",
    Kind.COORDINATE: "coordinates",
}
_FIELD_OF_ROLE = {
    **{role: role for role in ("gender", "birth_place", "death_place", "description")},
    **dict.fromkeys(("city", "state", "country"), "place"),
}


def is_property(text: str) -> bool:
    return re.fullmatch(r"P[1-9][0-9]*", text) is not None


def map_columns(table: Table, declaration: Declaration) -> Columns:
    """The declared fields, and whichever others the remaining columns show."""
    if not len(table):
        raise CatalinkError(f"cannot import {table.source}: it holds no rows")
    given = {plain_field(name): _headers(table, name, headers) for name, headers in declaration.columns.items()}
    used = {header for headers in given.values() for header in headers}
    free = [each for each in infer_columns(table) if each.header not in used and each.kind != Kind.EMPTY]
    found = given | {"id": given.get("id") or (_identifier(table, free, declaration),)}
    for name, headers in _inferred([each for each in free if each.header not in found["id"]], declaration.kind).items():
        # A name that is spelt out replaces every guess at one.
        if not (name in ("name", *NAME_PARTS) and (given.get("name") or given.get("family_name"))):
            found.setdefault(name, headers)
    _check(table, found)
    return found


def show_mapping(table: Table, columns: Columns) -> None:
    rows = (
        [header, ", ".join(name for name, headers in columns.items() if header in headers) or "(not used)"]
        for header in table.columns
    )
    print_table(["column", "field"], rows, "Correct any of these with --column FIELD=HEADER", stderr=True)


def plain_field(name: str) -> str:
    plain = name.strip().lower().replace("-", "_").replace(" ", "_")
    if is_property(plain.upper()):
        return plain.upper()
    if (field := _SYNONYMS.get(plain, plain)) not in FIELDS:
        raise CatalinkError(f"--column: {name!r} is no field; choose from {', '.join(FIELDS)}, or a property like P214")
    return field


def _headers(table: Table, name: str, headers: Iterable[str]) -> tuple[str, ...]:
    try:
        return tuple(dict.fromkeys(map(table.header, headers)))
    except CatalinkError as error:
        raise CatalinkError(
            f"{error}; give another with --column {name}=HEADER, or none with --column {name}="
        ) from None


def _identifier(table: Table, columns: list[Column], declaration: Declaration) -> str:
    """Never a row's number, which would change under the links when the table is sorted."""
    own = [each for each in columns if _property_of(each) in (None, declaration.property)]
    keys = [each for each in columns if each.role == "identifier" and not _only(each, "codes")]
    named = [each.header for each in [each for each in keys if each in own] or keys]
    plain = [each.header for each in own if (_property_of(each) and each.kind != Kind.URL) or _is_key(each)]
    if len(found := plain or named) != 1:
        problem = f"could have its identifiers in {' or '.join(found)}" if found else "shows no column of identifiers"
        raise CatalinkError(f"{table.source} {problem}; name it with --column id=HEADER")
    return found[0]


def _inferred(columns: list[Column], kind: str) -> Columns:
    found: Columns = {}
    for column in columns:
        if name := _field_of(column, kind):
            found[name] = (*found.get(name, ()), column.header)
    if "name" in found:  # Beside "Title", "Label" is a record label.
        found["name"] = (min(found["name"], key=lambda header: _words("plain_name").isdisjoint(header_words(header))),)
    # Beside a given name, "Name" is the family name, as on German and French forms.
    if "given_name" in found and "family_name" not in found and "name" in found:
        found["family_name"] = found.pop("name")
    return {name: headers for name, headers in found.items() if name not in _SINGLE or len(headers) == 1}


def _field_of(column: Column, kind: str) -> str | None:
    role, words = column.role, set(header_words(column.header))
    if column.kind != Kind.URL and (pid := _property_of(column)):
        return pid
    if column.kind == Kind.URL:  # The address of a teacher's item would link the record to the teacher.
        return "url" if _only(column, "url", kind) else _property_of(column)
    if column.kind in _FIELD_OF_KIND:
        return _FIELD_OF_KIND[column.kind]
    is_alias = words & _words("aliases") or (words & _words("further") and words & _words("plain_name"))
    if is_alias and _only(column, "aliases", "further", "name", kind):
        return "aliases"
    # These headers are believed whatever the values, so that unreadable ones are counted.
    if kind == "person" and _is_life(column):
        return "life"
    for name, for_things in (("born", "began"), ("died", "ended")):
        topics = [name] if kind == "person" else [name, for_things]
        if words & _words(*topics) and _only(column, "date", *topics):
            return name
    if role in ("latitude", "longitude") and len(words) == 1:
        return role
    if column.kind == Kind.DATE:
        return "born" if kind != "person" and _only(column, "date") else None
    if role in NAME_PARTS:
        return role if kind == "person" and _only(column, "name", "name_parts") else None
    if _only(column, "name", kind) and (words & _words("name") or role in ("people", "name")):
        return "name"
    if role == "categories":
        return "occupation" if kind == "person" else "genre"
    if role == "people" and kind == "work":  # Wikidata describes a work as a "novel by" its maker.
        return "description"
    return _FIELD_OF_ROLE.get(role)


def _property_of(column: Column) -> str | None:
    """From a header like "P214" or "VIAF ID"."""
    if is_property(column.header.upper()):
        return column.header.upper()
    rest = [word for word in header_words(column.header) if word not in _words("of_authority")]
    return declared("own_tables")["authorities"].get(" ".join(rest))


def _is_key(column: Column) -> bool:
    """ "Record no." is one, where "No." alone may count the rows."""
    return _only(column, "id", "number") and not _only(column, "number")


def _is_life(column: Column) -> bool:
    words = set(header_words(column.header))
    names_both_ends = words & _words("born") and words & _words("died")
    names_no_end = words & _words("life") and not words & _words("born", "died")
    return bool(names_no_end or names_both_ends) and _only(column, "life", "date", "born", "died", "person")


def _only(column: Column, *topics: str) -> bool:
    """ "Father's name" is no name of the record, nor "last updated" its date."""
    words = set(header_words(column.header))
    return bool(words) and words <= _words(*topics)


def _words(*topics: str) -> set[str]:
    return {word for topic in topics for word in declared("own_tables")[topic].split()}


def _check(table: Table, columns: Columns) -> None:
    if not (columns.get("name") or columns.get("family_name")):
        raise CatalinkError(
            f"{table.source} shows no names among {', '.join(table.columns)}; give --column name=HEADER"
        )
    if bool(columns.get("latitude")) != bool(columns.get("longitude")):
        raise CatalinkError(
            f"{table.source} has half of a position; give --column latitude=HEADER and longitude=HEADER"
        )
    for name in _SINGLE:
        if len(columns.get(name, ())) > 1:
            raise CatalinkError(f"--column: {name} takes one column, not {' and '.join(columns[name])}")
