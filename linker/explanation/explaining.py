"""Explaining one item's score: its candidates are found and judged again, with the stored model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from linker.blocking.candidates import Candidates
from linker.classifiers.registry import DEFAULT, canonical_name
from linker.deciding.evidence import agrees_beyond_name, contradiction
from linker.deciding.shortlist import shortlist
from linker.explanation.shares import feature_shares
from linker.features.compare import FEATURES
from linker.learning.examples import without_own_identifiers
from linker.learning.model import Model
from linker.learning.stored_model import load_model
from linker.pairing.job import Job, imported_entities
from linker.pairing.pairs import Pairs, Search, find_pairs
from linker.tasks import candidates_of
from records import lists, schema
from records.catalogs import Entity, get_catalog
from records.lists import Array
from runtime.errors import CatalinkError
from runtime.progress import note
from store.database import Store
from store.model_files import model_path
from store.parts import items_of, links_of
from store.reading import look_up

_RIVALS_SHOWN = 3


@dataclass(frozen=True)
class Reason:
    feature: str
    meaning: str
    value: float | None  # None where either side has nothing to compare
    log_odds: float  # added to the pair's


@dataclass(frozen=True)
class Rival:
    record: dict[str, Any]
    pair_score: float


@dataclass(frozen=True)
class Explanation:
    entity: str
    classifier: str
    item: dict[str, Any]
    record: dict[str, Any]
    typical_log_odds: float  # this and the reasons' add up to `log_odds`
    reasons: list[Reason]  # the strongest first
    log_odds: float
    pair_score: float
    rivals: list[Rival]
    item_score: float | None  # with the rivals counted, if half of the items have a record; None if a rival is ahead
    remarks: list[str]
    last_link: dict[str, Any] | None  # the item's row from the last `linker link`


def entity_of(store: Store, catalog: str, qid: str, classifier: str = DEFAULT) -> Entity:
    """The entity whose stored items hold this one; of several, one that has a model."""
    holding = [
        each for each in get_catalog(catalog).entities.values() if len(look_up(store, items_of(each), "id", [qid]))
    ]
    if not holding:
        imported_entities(store, catalog)  # Names an earlier step, if that is missing too.
        raise CatalinkError(f"no item {qid} is stored for {catalog}; run `importer wikidata {catalog} ENTITY` first")
    return max(holding, key=lambda each: model_path(store, each, canonical_name(classifier)).exists())


def explain(store: Store, entity: Entity, qid: str, tid: str | None = None, classifier: str = DEFAULT) -> Explanation:
    """Of the record `tid`; without one, of the item's own record if it is linked, and else of its best candidate."""
    name = canonical_name(classifier)
    stored = load_model(store, entity, name)
    job = Job(store, entity, stored.candidates)
    if stored.tokens != job.inputs.tokens:
        note("The data or the software has changed since the model was trained; `linker link` would train it again.")
    item = job.items.filter(pc.equal(job.items["id"], qid))
    if not len(item):
        raise CatalinkError(f"no item {qid} is stored for {entity}")
    pairs, asked, competing = _pairs(job, item, tid)
    log_odds = stored.model.pair_log_odds(pairs.features)
    order = np.argsort(-log_odds, kind="stable")
    at = order[asked[order]][0]
    rivals = order[competing[order] & (order != at)][:_RIVALS_SHOWN]
    records = _records(job, pairs.candidates.row[[at, *rivals]])
    typical, reasons = reasons_for(stored.model, pairs, at, stored.typical)
    return Explanation(
        entity=str(entity),
        classifier=name,
        item=item.to_pylist()[0],
        record=records[0],
        typical_log_odds=typical,
        reasons=reasons,
        log_odds=float(log_odds[at]),
        pair_score=float(expit(log_odds[at])),
        rivals=[Rival(record, float(expit(log_odds[each]))) for record, each in zip(records[1:], rivals, strict=True)],
        item_score=_item_score(stored.model, pairs, log_odds, competing, at),
        remarks=_remarks(job, lists.whole(item["id"]), pairs, at, bool(competing[at])),
        last_link=_last_link(store, entity, qid),
    )


def _pairs(job: Job, item: pa.Table, tid: str | None) -> tuple[Pairs, Array, Array]:
    """The pairs, with marks for those that could be the one asked about, and those that `link` would weigh."""
    qids, qid = lists.whole(item["id"]), item["id"][0].as_py()
    own, backlinks = _own_records(job, qids), job.backlinks_among(qids)
    wanted = _located(job, tid) if tid else own
    item = without_own_identifiers(item, job)

    def found_with(added: Candidates) -> Pairs:
        return find_pairs(item, job, Search(job.closed, own, added, job.candidates))

    weighed = found_with(Candidates(own.item[:0], own.row[:0])) if len(own.row) else candidates_of(job, item, backlinks)
    if not len(wanted.row):
        if not len(weighed.tid):
            raise CatalinkError(f"blocking finds no candidate for {qid}; give an ID to compare it with")
        stated = np.isin(weighed.candidates.row, backlinks.to_items.row)
        return weighed, stated | ~stated.any(), np.ones(len(stated), bool)
    pairs = found_with(Candidates.from_codes(np.union1d(wanted.codes(), weighed.candidates.codes())))
    return pairs, np.isin(pairs.candidates.row, wanted.row), np.isin(pairs.candidates.row, weighed.candidates.row)


def _own_records(job: Job, qids: pa.Array) -> Candidates:
    return Candidates.from_codes(np.union1d(job.right.among(qids).codes(), job.taken.among(qids).codes()))


def _located(job: Job, tid: str) -> Candidates:
    """As typed if there is such a record, since a table's identifiers may differ by case alone."""
    rows = job.target.locate(pa.array([tid, tid.lower()]))
    if not len(rows := rows[rows >= 0][:1]):
        raise CatalinkError(f"no record {tid} is among the imported {job.entity.catalog} {job.entity.collection.name}")
    return Candidates(np.zeros(1, np.int64), rows)


def _records(job: Job, rows: Array) -> list[dict[str, Any]]:
    distinct, position = np.unique(rows, return_inverse=True)
    return schema.complete(job.target.take(distinct)).take(position).to_pylist()


def reasons_for(model: Model, pairs: Pairs, at: int, typical: Array) -> tuple[float, list[Reason]]:
    values = pairs.features.iloc[at]
    start, shares = feature_shares(model, values, typical)
    return start, [
        Reason(name, FEATURES[name], None if np.isnan(values[name]) else round(float(values[name]), 4), float(share))
        for name, share in shares.sort_values(key=abs, ascending=False, kind="stable").items()
    ]


def _item_score(model: Model, pairs: Pairs, log_odds: Array, competing: Array, at: int) -> float | None:
    listed = shortlist(pairs, log_odds, competing | (np.arange(len(competing)) == at))
    return float(model.item_scores(listed)[0]) if log_odds[listed.best[0]] == log_odds[at] else None


def _remarks(job: Job, qids: pa.Array, pairs: Pairs, at: int, competes: bool) -> list[str]:
    """What `link` heeds besides the score."""
    row, features, backlinks = pairs.candidates.row[at], pairs.features.iloc[[at]], job.backlinks_among(qids)
    is_own, rejected = row in _own_records(job, qids).row, row in job.wrong.among(qids).row
    stated, taken, conflict = row in backlinks.to_items.row, job.closed[row] and not is_own, contradiction(features)[0]
    remarks = {
        "The item is linked to this record already, so the model may have learnt from this pair.": is_own,
        "The record is linked to another item, or stands for nobody, so it is never proposed.": taken,
        "This link was rejected, so it is never proposed.": rejected,
        "The catalog links this record to the item, which counts for a score of 1.": stated,
        "The catalog links this record to another item, which counts for a score of 0.": (
            row in backlinks.rows and not stated
        ),
        "Blocking does not find this record for the item.": not (competes or taken or rejected),
        f"It cannot be confident: {conflict}.": conflict,
        "It cannot be confident: nothing agrees but the name.": not (agrees_beyond_name(features)[0] or stated),
    }
    return [text for text, holds in remarks.items() if holds]


def _last_link(store: Store, entity: Entity, qid: str) -> dict[str, Any] | None:
    rows, stored = look_up(store, links_of(entity), "qid", [qid]).to_pylist(), store.current(links_of(entity))
    return rows[0] | {"classifier": stored.source} if rows and stored else None
