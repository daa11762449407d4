"""What the `linker` commands do, as functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from linker.blocking.candidates import Candidates
from linker.classifiers.choice import Choice, choose_one
from linker.classifiers.registry import DEFAULT, UNSUPERVISED, canonical_name
from linker.deciding.decision import decide
from linker.deciding.evidence import DECISIVE_FEATURES
from linker.explanation.shares import typical_pairs
from linker.learning.examples import gather_examples, has_enough_links
from linker.learning.model import Model, in_folds, model_from_scores
from linker.learning.stored_model import StoredModel, library_versions, load_model, save_model
from linker.learning.training import fit_pairs
from linker.learning.unlabelled import train_unlabelled
from linker.links_file import links_table
from linker.options import CANDIDATES, Options
from linker.pairing.job import Backlinks, Job
from linker.pairing.pairs import Pairs, Search, find_pairs
from linker.reuse import note_settings
from linker.study.comparison import Comparison, Result
from linker.study.evaluation import Evaluation, require_folds, tested_precision
from linker.study.plan import Plan, Tuning
from linker.study.tuning import Tuned, tune
from records import lists
from records.catalogs import Entity
from records.lists import Array
from runtime.progress import note, step
from store.database import Store
from store.models import Import, now
from store.parts import links_of
from store.writing import replacing

_DEFAULTS = Options()
_LOG_ODDS = "log_odds"


@dataclass(frozen=True)
class Training:
    items: int
    pairs: int
    tuned: Tuned | None


def train(
    store: Store,
    entity: Entity,
    classifier: str | Choice = DEFAULT,
    candidates: int = CANDIDATES,
    tuning: Tuning | None = None,
) -> Training:
    """Learn from the entity's linked items, and store the model."""
    choice = _as_choice(classifier)
    return _train(store, Job(store, entity, candidates), choice, tuning)[1]


def evaluate(
    store: Store,
    entity: Entity,
    classifier: str | Choice = DEFAULT,
    folds: int = 5,
    options: Options = _DEFAULTS,
    candidates: int = CANDIDATES,
) -> Evaluation:
    """Cross-validate on the entity's linked items. No stored model is used or changed."""
    return compare(store, entity, [_as_choice(classifier)], Plan(folds), options, candidates)[0].evaluation


def compare(
    store: Store,
    entity: Entity,
    choices: Sequence[Choice],
    plan: Plan,
    options: Options = _DEFAULTS,
    candidates: int = CANDIDATES,
) -> list[Result]:
    """Like `evaluate`, for several classifiers. Blocking and comparing are done once."""
    job = Job(store, entity, candidates)
    examples = gather_examples(job)
    return Comparison(examples, job.backlinks_among(examples.qid), plan, options).results(choices)


def link(store: Store, entity: Entity, classifier: str = DEFAULT, options: Options = _DEFAULTS) -> Import:
    """Find the best record for each unlinked item, and store the links as the part `links_of(entity)`."""
    name = canonical_name(classifier)
    stored = load_model(store, entity, name)
    job = Job(store, entity, stored.candidates)
    if stored.tokens != job.inputs.tokens:
        note("The data or the software has changed since the model was trained, so it is trained again.")
        stored = _train(store, job, stored.choice(name), None)[0]
    qids = lists.whole(job.unlinked["id"])
    backlinks = job.backlinks_among(qids)
    pairs = candidates_of(job, job.unlinked, backlinks, partial(_scored, stored.model))
    with step("Deciding"):
        log_odds = pairs.features[_LOG_ODDS].to_numpy()
        decisions = decide(stored.model, pairs, log_odds, np.arange(len(qids)), backlinks, options)
    details = {
        "imports": [each.token for each in job.target.imports],
        "items": job.inputs.items.token,
        "unlinked_items": len(qids),
        "classifier": name,
        "precision_target": options.precision,
        "threshold": decisions.promise.threshold,
        "fixed_threshold": options.threshold is not None,
        "estimated_precision": decisions.promise.precision,
        "share_with_record": decisions.share.likely,
        "obstacle": decisions.promise.obstacle,
    }
    with replacing(store) as replacement:
        links, dump_date = links_table(qids, pairs.tid, decisions.rows), job.target.imports[0].source_date
        return replacement.write(links_of(entity), [links], source=name, source_date=dump_date, details=details)


def candidates_of(
    job: Job, items: pa.Table, backlinks: Backlinks, finish: Callable[[Pairs], Pairs] | None = None
) -> Pairs:
    """The pairs that `link` weighs: no taken record, no rejected link, and the catalog's own links for sure."""
    stated = backlinks.to_items.where(~job.closed[backlinks.to_items.row])
    nothing = Candidates(stated.item[:0], stated.row[:0])
    pairs = find_pairs(items, job, Search(job.closed, nothing, stated, job.candidates), finish)
    rejected = np.isin(pairs.candidates.codes(), job.wrong.among(lists.whole(items["id"])).codes())
    return pairs.where(~rejected) if rejected.any() else pairs


def _scored(model: Model, pairs: Pairs) -> Pairs:
    log_odds = model.pair_log_odds(pairs.features)
    return replace(pairs, features=pairs.features[DECISIVE_FEATURES].assign(**{_LOG_ODDS: log_odds}))


def _as_choice(classifier: str | Choice) -> Choice:
    return classifier if isinstance(classifier, Choice) else choose_one(classifier)


def _learn(job: Job, choice: Choice, tuning: Tuning | None) -> tuple[Model, Array, Training]:
    """The model, and the features of some typical pairs."""
    if choice.name == UNSUPERVISED and not tuning and not has_enough_links(job):
        with choice.blamed():
            model, typical, items, pairs = train_unlabelled(job, choice.make())
        return model, typical, Training(items, pairs, None)
    examples, shared, tuned = gather_examples(job), None, None
    with choice.blamed(), step("Training"):
        if tuning:
            require_folds(examples, tuning.folds)
            shared = in_folds(examples, tuning.folds)
            tuned = tune(choice, examples, shared, job.backlinks_among(examples.qid), tuning)
            choice = tuned.choice
        pair_classifier, log_odds = fit_pairs(examples, choice.make(), shared)
        model = model_from_scores(examples, pair_classifier, log_odds)
        if choice.name != DEFAULT:  # The bound was made for the default's scores; coarser ones can pass it by luck.
            tested = tested_precision(examples, log_odds, job.backlinks_among(examples.qid))
            model = replace(model, trials=replace(model.trials, tested_precision=tested))
    return model, typical_pairs(model, examples), Training(len(np.unique(examples.group)), len(examples.label), tuned)


def _train(store: Store, job: Job, choice: Choice, tuning: Tuning | None) -> tuple[StoredModel, Training]:
    model, typical, training = _learn(job, choice, tuning)
    choice = training.tuned.choice if training.tuned else choice
    data = {
        "trained_at": now().isoformat(timespec="seconds"),
        "items": training.items,
        "pairs": training.pairs,
        "dump_date": job.target.imports[0].source_date and str(job.target.imports[0].source_date),
        "tuned": training.tuned is not None,
    }
    libraries = library_versions(choice)
    stored = StoredModel(model, dict(choice.params), job.inputs.tokens, job.candidates, typical, data, libraries)
    save_model(store, job.entity, choice.name, stored)
    note_settings(store, job.entity, choice, job.candidates)
    return stored, training
