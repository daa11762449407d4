"""Backing up and restoring what cannot be rebuilt. A backup is one SQLite file, on either engine."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import NoneType
from typing import Any

import msgspec
from sqlalchemy import (
    JSON,
    Column,
    Connection,
    LargeBinary,
    MetaData,
    NullPool,
    RowMapping,
    Table,
    Text,
    create_engine,
    insert,
    inspect,
    select,
)
from sqlalchemy.exc import StatementError
from sqlalchemy.orm import Session

from records.own_catalogs import NAME, Declaration, declarations, save_declaration
from runtime.errors import CatalinkError, explained
from runtime.files import written_whole
from store.database import Store
from store.ledger import MIXNMATCH, QUICKSTATEMENTS, Batch, Edit, Merge, Offer, State, Verdict
from store.verdicts import IDENTITY, add_missing_verdicts, adding_verdicts

_MODELS: tuple[Any, ...] = (Batch, Edit, Verdict, Offer, Merge)
_ROWS_PER_STEP = 10_000
_FORMS = {
    "state": re.compile("|".join(State)),
    "channel": re.compile(rf"{QUICKSTATEMENTS}|{MIXNMATCH}:[0-9]+"),
    "qid": re.compile("Q[0-9]+"),
}
# Without its declaration, an own catalog's verdicts and edits cannot be used.
_DECLARATIONS = Table("declarations", MetaData(), Column("name", Text, primary_key=True), Column("json", LargeBinary))


def back_up(store: Store, path: Path) -> dict[str, int]:
    """Returns the number of rows of each table."""
    if path.is_file() and path.stat().st_size:
        _refuse_to_replace_other_files(path)
        _refuse_to_lose_rows(store, path)
    counts = dict.fromkeys((model.__tablename__ for model in _MODELS), 0)
    with written_whole(path) as partial, store.session() as session, _opened(partial, "rwc", path) as backup:
        for table in (model.__table__ for model in _MODELS):
            table.create(backup)
            for rows in _rows(session.connection(), table):
                backup.execute(insert(table), [dict(row) for row in rows])
                counts[table.name] += len(rows)
        _DECLARATIONS.create(backup)
        for name, declaration in (declared := declarations()).items():
            backup.execute(insert(_DECLARATIONS).values(name=name, json=msgspec.json.encode(declaration)))
    return counts | {_DECLARATIONS.name: len(declared)}


def restore(store: Store, path: Path) -> dict[str, int]:
    """Add what the store lacks, all or nothing, and count it. Nothing newer than the backup is lost."""
    lacking = _lacking_declarations(path)
    with adding_verdicts(store), store.session() as session:
        counts = {model.__tablename__: _add_missing(session, model, _read(path, model.__table__)) for model in _MODELS}
    for name, declaration in lacking.items():
        save_declaration(name, declaration)
    return counts | {_DECLARATIONS.name: len(lacking)}


def _lacking_declarations(path: Path) -> dict[str, Declaration]:
    known = declarations()
    saved = {
        row["name"]: row["json"] for rows in _read(path, _DECLARATIONS) for row in rows if row["name"] not in known
    }
    with explained(f"cannot use {path} as a backup", ValueError, TypeError, msgspec.DecodeError):
        if not all(map(NAME.fullmatch, saved)):
            raise ValueError("it has a name that no catalog may have")
        return {name: msgspec.json.decode(text, type=Declaration) for name, text in saved.items()}


def _read(path: Path, table: Table) -> Iterator[list[RowMapping]]:
    with _opened(path, "ro") as backup:
        if table.name not in inspect(backup).get_table_names():  # A view could run for ever.
            raise CatalinkError(f"{path} is not a backup of catalink: it has no {table.name}")
        for rows in _rows(backup, table):
            _check(rows, table)
            yield rows


def _check(rows: list[RowMapping], table: Table) -> None:
    """SQLite takes any value in any column, and a restored row stays for good."""
    for column in table.columns:
        values = [row[column.name] for row in rows]
        kind = dict if isinstance(column.type, JSON) else column.type.python_type
        form = _FORMS.get(column.name)
        if set(map(type, values)) - {kind, *[NoneType] * bool(column.nullable)} or (
            form and not all(map(form.fullmatch, set(values)))
        ):
            raise ValueError(f"its {table.name} have an impossible {column.name}")


def _add_missing(session: Session, model: Any, steps: Iterator[list[RowMapping]]) -> int:
    if model is Verdict:
        verdicts = ({name: row[name] for name in row if name != "id"} for rows in steps for row in rows)
        return add_missing_verdicts(session, verdicts)
    keys = model.__table__.primary_key.columns
    stored = {tuple(row) for row in session.execute(select(*keys))}
    states = {(row[0], row[1]): row[2] for row in session.query(Edit.batch, Edit.number, Edit.state)}
    order, count = list(State).index, 0
    for rows in steps:
        new = []
        for row in rows:
            key = tuple(row[column.name] for column in keys)
            if key not in stored:
                new.append(dict(row))
            elif model is Edit and order(State(row["state"])) > order(State(states[key])):
                session.merge(Edit(**row))
                count += 1
        if new:
            session.connection().execute(insert(model.__table__), new)
        count += len(new)
    return count


def _rows(connection: Connection, table: Any) -> Iterator[list[RowMapping]]:
    query = select(table).order_by(*table.primary_key.columns).execution_options(yield_per=_ROWS_PER_STEP)
    return map(list, connection.execute(query).mappings().partitions())


def _refuse_to_replace_other_files(path: Path) -> None:
    with _opened(path, "ro") as file:
        if set(inspect(file).get_table_names()) != {_DECLARATIONS.name, *(model.__tablename__ for model in _MODELS)}:
            raise CatalinkError(f"{path} exists and is not a backup; choose another name")


def _refuse_to_lose_rows(store: Store, path: Path) -> None:
    """After a lost disk, or under a wrong CATALINK_HOME, the backup is the only copy."""
    for keys in (select(Edit.batch, Edit.number), select(*IDENTITY)):
        with store.session() as session, _opened(path, "ro") as file:
            lost = set(file.execute(keys)).difference(session.execute(keys))
        if lost or _lacking_declarations(path):
            raise CatalinkError(
                f"{path} holds verdicts, edits or declarations that the store lacks; "
                "run `ingester restore` on it first, or choose another name"
            )


@contextmanager
def _opened(path: Path, mode: str, name: Path | None = None) -> Iterator[Connection]:
    location = f"{path.absolute().as_uri()}?mode={mode}"
    engine = create_engine("sqlite://", poolclass=NullPool, creator=lambda: sqlite3.connect(location, uri=True))
    with (
        explained(f"cannot use {name or path} as a backup", StatementError, ValueError, TypeError),
        engine.begin() as connection,
    ):
        yield connection
