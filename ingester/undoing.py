"""Taking a batch back."""

from functools import partial

from ingester.bot import wiki_host
from ingester.checks import DELETED, Change, Skip
from ingester.plan import Plan, PlannedEdit
from ingester.sending import Job, Outcome, Sender, editing, new_batch
from ingester.statements import are_alike, statements_of, value_of, with_value
from records.catalogs import get_entity
from runtime.errors import CatalinkError
from store.database import Store
from store.edit_log import all_batches, edits_of
from store.ledger import Action, Batch, Edit, State
from wikidata.api import Json


def find_batch(store: Store, batch_id: str) -> Batch:
    for batch in all_batches(store):
        if batch.id == batch_id.strip().lower():
            return batch
    raise CatalinkError(f"the log has no batch {batch_id!r}; `ingester log` lists them")


def plan_undo(store: Store, batch: Batch) -> Plan:
    return Plan(get_entity(batch.catalog, batch.entity), Action.UNDO, list(map(_planned, _edits_to_undo(store, batch))))


def _edits_to_undo(store: Store, batch: Batch) -> list[Edit]:
    """The last one first. A pending edit is among them, as it may have been made."""
    if batch.undoes:
        raise CatalinkError(f"batch {batch.id} is itself an undo, of batch {batch.undoes}")
    return [edit for edit in reversed(edits_of(store, batch)) if edit.state in (State.DONE, State.PENDING)]


def undo(store: Store, batch: Batch, limit: int | None = None, despite_stop: bool = False) -> Outcome:
    """Put back each statement that is still as the batch left it."""
    if batch.wiki != wiki_host():
        raise CatalinkError(f"batch {batch.id} went to {batch.wiki}, and the settings name {wiki_host()}")
    undoing = new_batch(get_entity(batch.catalog, batch.entity), "undo", batch.sandbox, undoes=batch.id)
    with editing(store, batch.catalog, batch.sandbox) as bot:
        jobs = [_job(edit) for edit in _edits_to_undo(store, batch) if edit.state == State.DONE]
        return Sender(store, bot, undoing, not despite_stop).send(jobs, len(jobs), limit or len(jobs))


def _planned(edit: Edit) -> PlannedEdit:
    return PlannedEdit(Action.UNDO, edit.qid, edit.property, edit.value, score=edit.score)


def _job(edit: Edit) -> Job:
    return Job(
        edit.number, _planned(edit), edit.is_link, f"catalink: undo batch {edit.batch}", partial(_reversal, edit)
    )


def _reversal(edit: Edit, item: Json) -> Change:
    if "missing" in item:
        raise Skip(DELETED)
    main = (edit.new_statement or edit.old_statement or {})["mainsnak"]
    held = statements_of(item, main["property"])
    merged = item["id"] != edit.qid
    if not edit.new_statement:
        if merged or with_value(held, value_of(main)) or any(each["id"] == edit.statement_id for each in held):
            raise Skip("someone has changed the item since")
        return Change(edit.qid, None, edit.old_statement)
    # A merge moves a statement under a new id.
    ours = with_value(held, value_of(main)) if merged else [each for each in held if each["id"] == edit.statement_id]
    if not ours:
        raise Skip("someone has removed the statement")
    if not (current := next((each for each in ours if are_alike(each, edit.new_statement)), None)):
        raise Skip("someone has changed the statement since")
    return Change(item["id"], current, edit.old_statement and {**edit.old_statement, "id": current["id"]})
