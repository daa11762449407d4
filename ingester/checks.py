"""Deciding on a planned edit from the item as it is right now."""

from dataclasses import dataclass

import httpx

from ingester import statements
from ingester.history import HistoryUnknown, once_held
from ingester.plan import PlannedEdit
from ingester.replies import Hit, read_items
from ingester.statements import CREDITS, EXACT_MATCH, in_force, statements_of, value_of, with_value
from records.catalogs import Collection, get_catalog
from store.ledger import Action
from wikidata.api import Json, query

REMOVED_BEFORE = "someone removed this value before"
HELD_AS_DEPRECATED = "the item holds this value as deprecated"
DELETED, ABSENT = "the item is deleted", "the item does not hold this value"

# Official website and "described at URL".
_URLS = (EXACT_MATCH, "P856", "P973")


class Skip(Exception):
    """The edit is not to be made, for the reason given."""


@dataclass(frozen=True)
class Change:
    qid: str
    old: Json | None
    new: Json | None

    @property
    def statement_id(self) -> str:
        return (self.new or self.old or {})["id"]


def decide(client: httpx.Client, collection: Collection, edit: PlannedEdit, item: Json) -> Change:
    """The change to make. Raises `Skip`."""
    if "missing" in item:
        raise Skip(DELETED)
    if item["id"] != edit.qid:
        raise Skip("the item is merged into another")
    # A credit's record belongs to the person, and the edited item is the work.
    record = None if edit.property in CREDITS else edit.record
    if record and not in_force(with_value(statements_of(item, collection.property), record)):
        raise Skip("the item does not hold the record's identifier")
    if edit.action == Action.ADD:
        _check_addition(client, edit, item)
        return addition(collection, edit, edit.qid)
    return alteration(collection, edit, item)


def addition(collection: Collection, edit: PlannedEdit, qid: str) -> Change:
    source = statements.reference(edit.source(collection))
    return Change(qid, None, statements.new_statement(qid, edit.property, edit.value, source))


def alteration(collection: Collection, edit: PlannedEdit, item: Json) -> Change:
    held = with_value(statements_of(item, edit.property), edit.value)
    if not held:
        raise Skip(ABSENT)
    if not in_force(held) and edit.action != Action.REMOVE:
        raise Skip(HELD_AS_DEPRECATED)
    old = (in_force(held) or held)[0]
    if edit.action == Action.REMOVE:
        return Change(item["id"], old, None)
    if edit.action == Action.DEPRECATE:
        return Change(item["id"], old, statements.deprecated(old, edit.reason))
    references = old.get("references") or []
    if any(_cites(each, collection) for each in references):
        raise Skip("the statement cites the catalog already")
    source = statements.reference(edit.source(collection))
    return Change(item["id"], old, {**old, "references": [*references, source]})


def _check_addition(client: httpx.Client, edit: PlannedEdit, item: Json) -> None:
    if held := with_value(statements_of(item, *_equivalents(edit.property)), edit.value):
        raise Skip("the item holds this value already" if in_force(held) else HELD_AS_DEPRECATED)
    values = {value_of(each["mainsnak"]) for each in in_force(statements_of(item, edit.property))}
    if "novalue" in values:
        raise Skip("the item says that it has no such value")
    has_many = edit.property in (*CREDITS, EXACT_MATCH)
    if values - {edit.record} and not has_many:
        raise Skip("the item has gained another value")
    try:
        if once_held(client, edit.qid, edit.property, edit.value):
            raise Skip(REMOVED_BEFORE)
    except HistoryUnknown as reason:
        raise Skip(str(reason)) from None
    is_identifier = edit.property not in statements.FACTS
    if is_identifier and _is_held_elsewhere(client, edit):
        raise Skip("another item holds the identifier")


def _is_held_elsewhere(client: httpx.Client, edit: PlannedEdit) -> bool:
    escaped = edit.value.replace("\\", "\\\\").replace('"', '\\"')
    search = {"srsearch": f'haswbstatement:"{edit.property}={escaped}"', "srlimit": "50", "srprop": ""}
    hits, _ = query(client, "search", list[Hit], {"list": "search", **search})
    # The search index lags, and knows nothing of ranks.
    others = read_items(client, (hit["title"] for hit in hits))
    held = (each for _, other in others for each in in_force(statements_of(other, edit.property)))
    return any(value_of(each["mainsnak"]).lower() == edit.value.lower() for each in held)


def _equivalents(property: str) -> tuple[str, ...]:
    """The properties under which an item may say the same already."""
    return next((group for group in (CREDITS, _URLS) if property in group), (property,))


def _cites(reference: Json, collection: Collection) -> bool:
    sources = set(map(value_of, reference["snaks"].get(statements.STATED_IN, ())))
    return collection.property in reference["snaks"] or get_catalog(collection.catalog).item in sources
