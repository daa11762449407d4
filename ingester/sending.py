"""Making a batch of edits: look at the item, log the edit, send it, log the outcome."""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ingester.bot import Bot, Busy, Refused, check_account, logged_in, wiki_host
from ingester.checks import Change, Skip
from ingester.plan import PlannedEdit, refuse_demo
from ingester.replies import read_item
from ingester.settling import refuse_other_wiki, settle, settle_pending, summary_ending
from records.catalogs import Entity
from runtime.errors import CatalinkError
from runtime.http import retrying
from runtime.progress import note, step
from store.database import Store
from store.edit_log import close_edit, write_ahead
from store.ledger import Batch, Edit, State
from store.models import now
from wikidata.api import Json

_MOST_REFUSALS_IN_A_ROW = 10
_OLDEST_READING = 60  # seconds from reading an item to editing it
_SECONDS_BETWEEN_LOOKS = 5  # at the stop file, during a pause


class Stopped(Exception):
    """Somebody has asked the bot to stop."""


@dataclass(frozen=True)
class Job:
    number: int
    edit: PlannedEdit
    is_link: bool
    summary: str
    decide: Callable[[Json], Change]  # from the item as it is now; raises `Skip`


@dataclass
class Outcome:
    batch: str
    made: int = 0
    skipped: list[tuple[PlannedEdit, str]] = field(default_factory=list)
    refused: list[tuple[PlannedEdit, str]] = field(default_factory=list)
    waiting: int = 0  # not reached, because of the limit or a stop
    stopped: str | None = None
    failure: str | None = None

    @property
    def problem(self) -> str | None:
        refusals = self.refused and f"Wikidata refused {len(self.refused):,} of the edits: {self.refused[0][1]}"
        return self.failure or refusals or None


def stop_file(store: Store) -> Path:
    return store.home / "STOP"


def reason_to_stop(store: Store) -> str | None:
    return f"the stop file {stop_file(store)} exists" if stop_file(store).exists() else None


def editing_lock(store: Store, catalog: str) -> AbstractContextManager[None]:
    return store.lock(f"edits_{catalog}", f"sending or checking edits for {catalog}")


@contextmanager
def editing(store: Store, catalog: str, sandbox: bool) -> Iterator[Bot]:
    """A session in which the log is up to date and nobody else writes to it."""
    refuse_demo(store)
    check_account()
    if not sandbox:
        refuse_other_wiki(store)
    with editing_lock(store, catalog), logged_in() as bot:
        settle_pending(store, bot.client, catalog)
        yield bot


def new_batch(entity: Entity, task: str, sandbox: bool, undoes: str | None = None) -> Batch:
    """It enters the log with its first edit."""
    return Batch(
        id=secrets.token_hex(6),
        catalog=entity.catalog,
        collection=entity.collection.name,
        entity=entity.name,
        task=task,
        wiki=wiki_host(),
        sandbox=sandbox,
        undoes=undoes,
        started_at=now(),
    )


class Sender:
    def __init__(self, store: Store, bot: Bot, batch: Batch, heeds_stop: bool = True) -> None:
        self._store, self._bot, self._batch, self._heeds_stop = store, bot, batch, heeds_stop
        self._unanswered: Edit | None = None
        self._refusals = 0

    def send(self, jobs: Iterable[Job], count: int, limit: int) -> Outcome:
        """A failure ends the batch and is part of the outcome, so that the caller can tell what was made."""
        outcome = Outcome(self._batch.id)
        try:
            with step("Editing", min(count, limit)) as advance:
                for job in jobs:
                    if outcome.made + len(outcome.refused) >= limit:
                        break
                    advance(self._account_for(job, outcome))
        except Stopped as stop:
            outcome.stopped = str(stop)
        except CatalinkError as error:
            outcome.failure = self._bot.without_secrets(str(error))
        outcome.waiting = count - outcome.made - len(outcome.skipped) - len(outcome.refused)
        return outcome

    def _account_for(self, job: Job, outcome: Outcome) -> bool:
        try:
            self._make(job)
        except Skip as skip:
            outcome.skipped.append((job.edit, str(skip)))
            return False
        except Refused as refusal:
            outcome.refused.append((job.edit, str(refusal)))
            self._refusals += 1
            if self._refusals == _MOST_REFUSALS_IN_A_ROW:
                raise CatalinkError(f"Wikidata refused {self._refusals} edits in a row: {refusal}") from None
            return True
        outcome.made += 1
        self._refusals = 0
        return True

    def _make(self, job: Job) -> None:
        self._unanswered = None
        deadline = time.monotonic() + self._bot.settings.patience
        while True:
            try:
                return retrying(f"cannot edit {job.edit.qid}", lambda: self._attempt(job))
            except Busy as busy:
                if time.monotonic() + busy.pause > deadline:
                    raise CatalinkError(f"Wikidata is still too busy for edits ({busy}); try later") from None
                self._pause(busy)

    def _attempt(self, job: Job) -> None:
        """Every attempt starts from a fresh reading, since the last one may have waited for an hour."""
        store, bot, batch = self._store, self._bot, self._batch
        if self._unanswered and settle(store, bot.client, batch, self._unanswered):
            return
        bot.wait_for_turn()
        self._heed_stop_file()
        if self._heeds_stop and bot.has_new_message():
            raise Stopped("the bot's talk page has a new message; read it while logged in as the bot")
        item, read_at = read_item(bot.client, job.edit.qid), time.monotonic()
        change = job.decide(item)
        if time.monotonic() - read_at > _OLDEST_READING:
            raise Busy("its checks were slow", 0)
        self._heed_stop_file()
        edit = self._unanswered = self._log_entry(job, change, item["lastrevid"])
        write_ahead(store, batch, edit)
        try:
            reply = bot.write(change, edit.base_revision, f"{job.summary} {summary_ending(batch, job.number)}")
        except Refused as refusal:
            edit.reason = str(refusal)
            close_edit(store, batch, edit, State.REFUSED)
            raise
        edit.revision = reply["pageinfo"]["lastrevid"]
        edit.new_statement = change.new and (reply.get("claim") or change.new)
        close_edit(store, batch, edit, State.DONE)

    def _log_entry(self, job: Job, change: Change, base_revision: int) -> Edit:
        moment = now()
        return Edit(
            batch=self._batch.id,
            number=job.number,
            action=job.edit.action,
            qid=change.qid,
            property=job.edit.property,
            value=job.edit.value,
            is_link=job.is_link,
            score=job.edit.score,
            statement_id=change.statement_id,
            old_statement=change.old,
            new_statement=change.new,
            state=State.PENDING,
            base_revision=base_revision,
            sent_at=moment,
            seen_at=moment,
        )

    def _pause(self, busy: Busy) -> None:
        if busy.pause > 60:
            note(f"Wikidata is busy ({busy}); waiting {busy.pause:.0f} s")
        for waited in range(0, int(busy.pause), _SECONDS_BETWEEN_LOOKS):
            self._heed_stop_file()
            time.sleep(min(_SECONDS_BETWEEN_LOOKS, busy.pause - waited))

    def _heed_stop_file(self) -> None:
        if self._heeds_stop and (reason := reason_to_stop(self._store)):
            raise Stopped(reason)
