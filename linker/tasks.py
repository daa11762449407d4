"""What the `linker` commands do, as functions."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.blocking.candidates import CANDIDATES, Candidates
from linker.classifiers.registry import DEFAULT, canonical_name, make_classifier
from linker.decision import Decisions, decide
from linker.evaluation import Evaluation, cross_validate, measure
from linker.examples import gather_examples
from linker.job import Backlinks, Job
from linker.model import fit_model
from linker.options import Options
from linker.pairs import Pairs, Search, find_pairs
from linker.stored_model import StoredModel, load_model, save_model
from records import lists
from records.catalogs import Entity
from runtime.progress import note, step
from store.collections import imports_of
from store.database import Store
from store.models import Import
from store.parts import links_of
from store.writing import replacing

_DEFAULTS = Options()


@dataclass(frozen=True)
class Training:
    items: int
    pairs: int


def train(store: Store, entity: Entity, classifier: str = DEFAULT, candidates: int = CANDIDATES) -> Training:
    """Learn from the entity's linked items, and store the model."""
    name = canonical_name(classifier)
    return _train(store, Job(store, entity, candidates), name, make_classifier(name))[1]


def evaluate(
    store: Store, entity: Entity, classifier: str = DEFAULT, folds: int = 5, options: Options = _DEFAULTS
) -> Evaluation:
    """Cross-validate on the entity's linked items. No stored model is used or changed."""
    estimator, job = make_classifier(classifier), Job(store, entity)
    examples = gather_examples(job)
    answers = cross_validate(examples, estimator, folds, job.backlinks_among(examples.qid), options)
    return measure(examples, answers, folds)


def link(store: Store, entity: Entity, classifier: str = DEFAULT, options: Options = _DEFAULTS) -> Import:
    """Find the best record for each unlinked item, and store the links as the part `links_of(entity)`."""
    name = canonical_name(classifier)
    imports_of(store, entity.collection)  # Importing comes before training, and so does its error.
    stored = load_model(store, entity, name)
    job = Job(store, entity, stored.candidates)
    if stored.tokens != job.tokens:
        note("The catalog or the items were imported after the model was trained, so it is trained again.")
        stored = _train(store, job, name, stored.model.pair_classifier)[0]
    qids = lists.whole(job.unlinked["id"])
    backlinks = job.backlinks_among(qids)
    pairs = candidates_of(job, job.unlinked, backlinks)
    with step("Scoring"):
        log_odds = stored.model.pair_log_odds(pairs.features)
        decisions = decide(stored.model, pairs, log_odds, np.arange(len(qids)), backlinks, options)
    if decisions.promise.obstacle and len(qids):
        note(f"No link is confident: {decisions.promise.obstacle}.")
    details = {
        "imports": [each.token for each in job.target.imports],
        "items": job.items_import.token,
        "unlinked_items": len(qids),
        "classifier": name,
        "precision_target": options.precision,
        "threshold": decisions.promise.threshold,
        "fixed_threshold": options.threshold is not None,
        "estimated_precision": decisions.promise.precision,
        "share_with_record": decisions.share.likely,
    }
    with replacing(store) as replacement:
        links, dump_date = _links(qids, pairs, decisions), job.target.imports[0].source_date
        return replacement.write(links_of(entity), [links], source=name, source_date=dump_date, details=details)


def candidates_of(job: Job, items: pa.Table, backlinks: Backlinks) -> Pairs:
    """The pairs that `link` weighs: no taken record, no rejected link, and the catalog's own links for sure."""
    stated = backlinks.to_items.where(~job.closed[backlinks.to_items.row])
    nothing = Candidates(stated.item[:0], stated.row[:0])
    pairs = find_pairs(items, job, Search(job.closed, nothing, stated, job.candidates))
    rejected = np.isin(pairs.candidates.codes(), job.wrong.among(lists.whole(items["id"])).codes())
    return pairs.where(~rejected) if rejected.any() else pairs


def _train(store: Store, job: Job, name: str, estimator: object) -> tuple[StoredModel, Training]:
    examples = gather_examples(job)
    stored = StoredModel(fit_model(examples, estimator), job.tokens, job.candidates)
    save_model(store, job.entity, name, stored)
    return stored, Training(len(np.unique(examples.group)), len(examples.label))


def _links(qids: pa.Array, pairs: Pairs, decisions: Decisions) -> pa.Table:
    rows = decisions.rows
    links = pa.table(
        {
            "qid": qids.take(rows["item"].to_numpy()),
            "tid": pairs.tid.take(rows["pair"].to_numpy()),
            "score": rows["score"].to_numpy().round(6),
            **{name: pa.array(rows[name], pa.string()) for name in ("decision", "reason", "method")},
        }
    )
    return links.take(pc.sort_indices(links, [("score", "descending"), ("qid", "ascending")]))
