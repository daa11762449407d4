"""Planned edits, and the checks that the store alone can make on them. Nothing here sends a request."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from ingester import statements
from ingester.holding import HeldBack, Unsendable
from ingester.settings import BotSettings
from records.catalogs import NO_PROPERTY, Collection, Entity, all_entities, get_catalog
from store.database import DEMO, Store
from store.edit_log import real_edits
from store.known_links import KnownLinks, known_links
from store.ledger import Action, Edit, State
from store.models import now
from store.pairs import as_tuples
from wikidata.entity_json import is_qid

ARTIFICIAL_INTELLIGENCE, RECORD_LINKAGE = "Q11660", "Q1266546"
# Reasons for a deprecation.
WITHDRAWN, REDIRECT = "Q21441764", "Q45403344"

_DAYS_BEFORE_RETRY = 30


@dataclass(frozen=True)
class PlannedEdit:
    action: Action
    qid: str
    property: str
    value: str
    # The record that states the value, whose identifier the item must hold. For a link: the other end of a redirect.
    record: str | None = None
    # An item: the heuristic of a link's reference, or the reason for a deprecation.
    reason: str | None = None
    score: float | None = None

    def is_link(self, collection: Collection) -> bool:
        return self.property == collection.property

    def source(self, collection: Collection) -> list[tuple[str, str]]:
        """The parts of its reference."""
        parts = [(statements.HEURISTIC, self.reason or RECORD_LINKAGE)]
        if self.record:
            if catalog := get_catalog(collection.catalog).item:
                parts.append((statements.STATED_IN, catalog))
            parts.append((collection.property, self.record))
        return [*parts, (statements.RETRIEVED, now().date().isoformat())]


@dataclass
class Plan:
    entity: Entity
    task: str
    edits: list[PlannedEdit] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def has_scores(self) -> bool:
        """False if people have confirmed all of its links, which then need no measured precision."""
        return any(edit.score is not None for edit in self.edits)


def make_plan(
    store: Store,
    entity: Entity,
    task: str,
    wanted: Sequence[PlannedEdit],
    by_hand: bool = False,
    known: KnownLinks | None = None,
) -> Plan:
    """The wanted edits that no verdict, stored link or earlier edit speaks against, in their order.

    A link given `by_hand` may be one that is confirmed already, and has yet to reach Wikidata.
    """
    plan, memory = (
        Plan(entity, task),
        _Memory(store, entity, _near(known or known_links(store, entity), wanted), by_hand),
    )
    for edit in wanted:
        if objection := memory.objection_to(edit):
            plan.left_out[objection] += 1
        else:
            plan.edits.append(edit)
            memory.add(edit)
    return plan


def refuse_demo(store: Store) -> None:
    if store.fact(DEMO):
        raise Unsendable("this store holds the demo's made-up data, which must not reach Wikidata")


def require_property(plan: Plan) -> None:
    if plan.edits and plan.entity.collection.property == NO_PROPERTY:
        name = plan.entity.catalog
        raise Unsendable(
            f"{name} has no Wikidata property to edit; give it with `importer import {name} --property PID`"
        )


def refuse_stale(what: str, dump_date: datetime, remedy: str) -> None:
    limit = BotSettings.load().max_dump_age_days
    if now() - dump_date > timedelta(days=limit):
        raise HeldBack(
            f"{what} came from a stale dump, of {dump_date:%Y-%m-%d} (the limit is {limit:g} days); {remedy}"
        )


def _near(known: KnownLinks, edits: Sequence[PlannedEdit]) -> KnownLinks:
    """Of a million taken links, few share an item or a record with an edit."""
    qids, tids = (pa.array([getattr(edit, name) for edit in edits], pa.string()) for name in ("qid", "value"))
    return replace(known, taken=known.taken.filter(pc.field("qid").isin(qids) | pc.field("tid").isin(tids)))


class _Memory:
    def __init__(self, store: Store, entity: Entity, known: KnownLinks, by_hand: bool) -> None:
        self._store, self._collection = store, entity.collection
        self._repeatable = set(as_tuples(known.taken if by_hand else known.approved))
        self._wrong = set(as_tuples(known.wrong))
        # A table may hold records of another catalog, or be one that was imported before under another name.
        for other in all_entities():
            same = other.collection.property == self._collection.property != NO_PROPERTY
            if same and other.catalog != entity.catalog:
                self._wrong.update(as_tuples(known_links(store, other).wrong))
        self._wrong_by_property = {self._collection.property: self._wrong}
        self._linked = set(known.taken["qid"].to_pylist())
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._earlier: dict[tuple[str, ...], str] = {}
        self._read_log(store)
        for qid, tid in as_tuples(known.taken):
            self._holders[tid].add(qid)

    def objection_to(self, edit: PlannedEdit) -> str | None:
        is_link = edit.is_link(self._collection)
        if not is_qid(edit.qid):
            return "malformed QID"
        # A malformed identifier is just the kind that has to be deprecated or removed.
        if edit.action == Action.ADD and is_link and not self._collection.is_identifier(edit.value):
            return "malformed identifier"
        if not statements.is_well_formed(edit.property, edit.value):
            return "malformed value"
        if edit.action == Action.ADD and (edit.qid, edit.value) in self._wrong_under(edit.property):
            return "rejected by a person"
        if earlier := self._earlier.get(_key(edit)):
            return earlier
        if edit.record and (edit.qid, edit.record) in self._wrong:
            return "rests on a rejected link"
        return self._objection_to_link(edit) if edit.action == Action.ADD and is_link else None

    def add(self, edit: PlannedEdit) -> None:
        self._earlier[_key(edit)] = "listed twice"
        if edit.action == Action.ADD and edit.is_link(self._collection):
            self._linked.add(edit.qid)
            self._holders[edit.value].add(edit.qid)

    def _wrong_under(self, property: str) -> set[tuple[str, str]]:
        """`sync links` adds other catalogs' identifiers, which people may have rejected as links to those."""
        if property not in self._wrong_by_property:
            entities = {each.collection: each for each in all_entities() if each.collection.property == property}
            wrong = (known_links(self._store, each).wrong for each in entities.values())
            self._wrong_by_property[property] = {pair for table in wrong for pair in as_tuples(table)}
        return self._wrong_by_property[property]

    def _objection_to_link(self, edit: PlannedEdit) -> str | None:
        if self._holders.get(edit.value, set()) - {edit.qid}:
            return "another item holds the identifier"
        if edit.qid in self._linked and not edit.record and (edit.qid, edit.value) not in self._repeatable:
            return "the item is linked already"
        return None

    def _read_log(self, store: Store) -> None:
        columns = Edit.action, Edit.qid, Edit.property, Edit.value, Edit.state, Edit.is_link
        refused = (Edit.state == State.REFUSED) & (Edit.sent_at > now() - timedelta(days=_DAYS_BEFORE_RETRY))
        query = real_edits(self._collection, *columns).where(
            refused | Edit.state.in_([State.PENDING, State.DONE, State.UNDONE])
        )
        words = {"done": "made already", "undone": "made and undone", "refused": "refused by Wikidata lately"}
        with store.session() as session:
            for action, qid, property, value, state, is_link in session.execute(query):
                if state != State.PENDING:
                    self._earlier[action, qid, property, value] = words[state]
                elif is_link and action == Action.ADD:
                    self._holders[value].add(qid)


def _key(edit: PlannedEdit) -> tuple[str, ...]:
    return edit.action, edit.qid, edit.property, edit.value
