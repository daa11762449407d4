"""Plans as CSV, so that the operator can read and prune one before it is sent."""

from datetime import datetime
from pathlib import Path

import pyarrow as pa

from ingester import statements
from ingester.plan import WITHDRAWN, Plan, PlannedEdit, make_plan, refuse_stale
from ingester.retyped import refuse_retyped
from ingester.verdicts_file import read_time
from records import identifiers
from records.catalogs import Entity, get_entity
from records.declared import declared
from records.tables import Row, read_rows, write_rows
from runtime.errors import CatalinkError
from store.database import Store
from store.ledger import Action
from store.parts import records_of
from store.reading import look_up
from wikidata.entity_json import is_qid

COLUMNS = ("action", "qid", "property", "value", "record", "reason", "catalog", "entity", "dump_date")

_ACTIONS = (Action.ADD, Action.REFERENCE, Action.DEPRECATE)


def write_plan(plan: Plan, dump_date: datetime, path: Path) -> None:
    origin = plan.entity.catalog, plan.entity.name, dump_date.date()
    rows = ((e.action, e.qid, e.property, e.value, e.record, e.reason, *origin) for e in plan.edits)
    write_rows(path, COLUMNS, rows)


def read_plan(store: Store, path: Path) -> Plan | None:
    """None for a plan with no rows. One bad row refuses the whole file."""
    rows = list(read_rows(path, COLUMNS))
    if not rows:
        return None
    entity = _entity(rows[0])
    for row in _one_of_each(rows, "catalog", "entity"):
        if _entity(row) != entity:
            raise row.error(f"a plan is for one entity, and this one began with {entity}")
    known = {*statements.FACTS, entity.collection.property, *declared("identifiers")}
    edits = [_edit(row, entity, known) for row in rows]
    _refuse_malformed_identifiers(rows, edits)
    refuse_retyped(store, entity.collection, [edit.record for edit in edits if edit.record], path)
    oldest = min(read_time(row, "dump_date") for row in _one_of_each(rows, "dump_date"))
    refuse_stale(f"the plan {path}", oldest, "import the catalog and run `catalink sync` again")
    revived = _revived(store, entity, edits)
    plan = make_plan(store, entity, "apply", [edit for edit in edits if edit not in revived])
    plan.left_out["the catalog has the identifier again"] += len(revived)
    return plan


def _one_of_each(rows: list[Row], *columns: str) -> list[Row]:
    """The first row with each distinct content of the columns."""
    firsts: dict[tuple[str, ...], Row] = {}
    for row in rows:
        firsts.setdefault(tuple(row[name] for name in columns), row)
    return list(firsts.values())


def _revived(store: Store, entity: Entity, edits: list[PlannedEdit]) -> set[PlannedEdit]:
    """Deprecations of dead identifiers that a dump imported since the plan has brought back."""
    dead, records = [edit for edit in edits if edit.reason == WITHDRAWN], records_of(entity.collection)
    if not dead or not store.current(records):
        return set()
    alive = set(look_up(store, records, "id", [edit.value for edit in dead])["id"].to_pylist())
    return {edit for edit in dead if edit.value in alive}


def _refuse_malformed_identifiers(rows: list[Row], edits: list[PlannedEdit]) -> None:
    """A spreadsheet drops an ISNI's leading zeros, and rounds long numbers."""
    cleaned = identifiers.cleaned(pa.array([f"{edit.property}:{edit.value}" for edit in edits]))
    for row, edit, clean in zip(rows, edits, cleaned.to_pylist(), strict=True):
        if edit.action == Action.ADD and clean is None:
            raise row.error(f"{edit.value!r} is a malformed identifier for {edit.property}")


def _entity(row: Row) -> Entity:
    try:
        return get_entity(row["catalog"], row["entity"])
    except CatalinkError as error:
        raise row.error(str(error)) from None


def _edit(row: Row, entity: Entity, known: set[str]) -> PlannedEdit:
    action, property, reason = row["action"].lower(), row["property"].upper(), row["reason"].upper()
    collection = entity.collection
    value = row["value"].upper() if property in statements.ITEMS else row["value"]
    if action not in _ACTIONS:
        raise row.error(f"the action {row['action']!r} is not one of {', '.join(_ACTIONS)}")
    if property not in known or (action == Action.DEPRECATE and property != collection.property):
        raise row.error(f"catalink does not {action} the property {row['property']!r}")
    if not statements.is_well_formed(property, value):
        form = "; write a date like 1952-03-11, 1952-03 or 1952" if property in statements.DATES else ""
        raise row.error(f"{value!r} is no value for {property}{form}")
    if reason and not is_qid(reason):
        raise row.error(f"the reason {row['reason']!r} is not a QID")
    if action != Action.DEPRECATE and not collection.is_identifier(row["record"]):
        raise row.error(f"the record {row['record']!r} is not an identifier of {entity.catalog} {collection.name}")
    return PlannedEdit(Action(action), row["qid"].upper(), property, value, row["record"] or None, reason or None)
