"""Finding out what became of edits whose reply never came."""

from datetime import timedelta
from itertools import takewhile

import httpx

from ingester.bot import wiki_host
from ingester.history import revisions
from ingester.replies import read_item
from ingester.statements import are_alike, statements_of
from runtime.errors import CatalinkError
from store.database import Store
from store.edit_log import all_batches, close_edit, pending_edits
from store.ledger import Batch, Edit, State
from store.models import now

# A request can outlive the process that sent it, but not by this long.
_LONGEST_FLIGHT = timedelta(minutes=15)


def summary_ending(batch: Batch, number: int) -> str:
    """Marks one edit in an item's history, and its batch for EditGroups."""
    return f"#{number} ([[:toolforge:editgroups/b/CB/{batch.id}|details]])"


def refuse_other_wiki(store: Store) -> None:
    """On another wiki, every link of ours would look as if a person had removed it."""
    others = {batch.wiki for batch in all_batches(store) if not batch.sandbox} - {wiki_host()}
    if others:
        raise CatalinkError(
            f"this store's edits went to {others.pop()}, and the settings name {wiki_host()}; "
            "use --sandbox or another CATALINK_HOME for another wiki"
        )


def settle_pending(store: Store, client: httpx.Client, catalog: str) -> None:
    for batch, edit in pending_edits(store, catalog, wiki_host()):
        if not settle(store, client, batch, edit) and now() - edit.sent_at > _LONGEST_FLIGHT:
            close_edit(store, batch, edit, State.LOST)


def settle(store: Store, client: httpx.Client, batch: Batch, edit: Edit) -> bool:
    """Log a pending edit as done if it was made, even if a person has reverted it since."""
    newer = takewhile(lambda each: each["revid"] > edit.base_revision, revisions(client, edit.qid))
    ending = summary_ending(batch, edit.number)
    edit.revision = next((each["revid"] for each in newer if ending in each.get("comment", "")), None)
    if edit.revision is None and not _stands(client, edit):
        return False
    close_edit(store, batch, edit, State.DONE)
    return True


def _stands(client: httpx.Client, edit: Edit) -> bool:
    """A long value can push our mark out of the summary, which has a limit of 500 characters."""
    if not edit.new_statement:
        return False
    held = statements_of(read_item(client, edit.qid), edit.new_statement["mainsnak"]["property"])
    return any(each["id"] == edit.statement_id and are_alike(each, edit.new_statement) for each in held)
