"""Sending a plan to Wikidata."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import httpx

from ingester import checks
from ingester.checks import Change, Skip
from ingester.plan import Plan, PlannedEdit, require_property
from ingester.sending import Job, Outcome, Sender, editing, new_batch
from ingester.settings import BotSettings
from ingester.statements import statements_of, with_value
from records.catalogs import Collection, get_catalog
from store.database import Store
from store.ledger import WIKIDATA, WRONG, Action
from store.verdicts import VerdictBook
from wikidata.api import Json

_SANDBOX_EDITS = 5


def edit_limit(limit: int | None, sandbox: bool) -> int:
    return limit or (_SANDBOX_EDITS if sandbox else BotSettings.load().edits_per_run)


def upload(store: Store, plan: Plan, limit: int | None = None, sandbox: bool = False) -> Outcome:
    """Make the plan's edits, up to the limit. Each is checked against its item just before it is sent."""
    require_property(plan)
    batch, collection = new_batch(plan.entity, plan.task, sandbox), plan.entity.collection
    with editing(store, collection.catalog, sandbox) as bot:
        make_job = partial(_sandbox_job, bot.settings) if sandbox else partial(_job, bot.client)
        jobs = (make_job(collection, number, edit) for number, edit in enumerate(plan.edits, 1))
        outcome = Sender(store, bot, batch).send(jobs, len(plan.edits), edit_limit(limit, sandbox))
        if not sandbox:
            _remember_rejections(store, collection, outcome)
    return outcome


def _job(client: httpx.Client, collection: Collection, number: int, edit: PlannedEdit) -> Job:
    decide = partial(checks.decide, client, collection, edit)
    return Job(number, edit, edit.is_link(collection), _summary(collection, edit), decide)


def _summary(collection: Collection, edit: PlannedEdit) -> str:
    label = get_catalog(collection.catalog).label
    score = "" if edit.score is None else f", score {edit.score:.3f}"
    words = {
        Action.ADD: f"from {label}" if edit.record else f"link to {label}{score}",
        Action.REFERENCE: f"{label} agrees",
        Action.DEPRECATE: f"deprecate a link to {label}",
        Action.REMOVE: f"remove a link to {label}",
    }
    return f"catalink: {words[edit.action]}"


def _remember_rejections(store: Store, collection: Collection, outcome: Outcome) -> None:
    book = VerdictBook(store, collection, WIKIDATA)
    for edit, reason in outcome.skipped:
        is_new_link = edit.action == Action.ADD and edit.is_link(collection)
        rejected = reason in (checks.REMOVED_BEFORE, checks.HELD_AS_DEPRECATED)
        if is_new_link and rejected:
            book.note(edit.qid, edit.value, WRONG, reason)
    book.save()


def _sandbox_job(settings: BotSettings, collection: Collection, number: int, edit: PlannedEdit) -> Job:
    local: Callable[[Any], Any] = partial(_translated, settings.sandbox_ids)

    def decide(item: Json) -> Change:
        if item["id"] != settings.sandbox_item or "missing" in item:
            raise Skip(f"there is no sandbox item {settings.sandbox_item}")
        if edit.action != Action.ADD:
            change = checks.alteration(collection, replace(edit, property=local(edit.property)), item)
        elif with_value(statements_of(item, local(edit.property)), local(edit.value)):
            raise Skip("the sandbox holds this value already")
        else:
            change = checks.addition(collection, edit, item["id"])
        return replace(change, new=local(change.new))

    summary = f"{_summary(collection, edit)}, a trial for {edit.qid}"
    return Job(number, replace(edit, qid=settings.sandbox_item), edit.is_link(collection), summary, decide)


def _translated(ids: dict[str, str], value: Any) -> Any:
    if isinstance(value, dict):
        return {ids.get(key, key): _translated(ids, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_translated(ids, each) for each in value]
    return ids.get(value, value)
