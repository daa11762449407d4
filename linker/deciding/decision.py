"""Deciding, for each item, between a confident link, an uncertain one and none. `link` and `evaluate` share this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linker.blocking.candidates import Candidates
from linker.deciding.evidence import agrees_beyond_name, contradiction
from linker.deciding.promise import Promise, Share, corrected, estimate_share, make_promise, promise_at
from linker.deciding.shortlist import shortlist
from linker.learning.model import Model
from linker.options import Options
from linker.pairing.job import Backlinks
from linker.pairing.pairs import Pairs
from records.decisions import CONFIDENT, NO_MATCH, UNCERTAIN
from records.lists import Array

TIED = "another record fits as well"

# Pair scores that the rules impose, beyond any that a classifier gives.
_RULED_IN, _RULED_OUT = 40.0, -40.0


@dataclass(frozen=True)
class Decisions:
    """`rows` has `item`, `pair`, `score`, `decision`, `reason` and `method` for each item that has a candidate."""

    rows: pd.DataFrame
    share: Share
    promise: Promise


def decide(
    model: Model,
    pairs: Pairs,
    log_odds: Array,
    owners: Array,
    backlinks: Backlinks,
    options: Options,
    settled: tuple[Share, Promise] | None = None,
) -> Decisions:
    """`owners` has an entry for every item, equal only for copies of one item, which do not compete for a record.

    The share and the promise are estimated from the items, unless they are `settled`: a few items say too little.
    """
    stated = np.isin(pairs.candidates.codes(), backlinks.to_items.codes())
    exclusions = {
        "the catalog links this record to another item": np.isin(pairs.candidates.row, backlinks.rows) & ~stated,
        "no name is shared": options.name_rule & (pairs.features["name_exact"].to_numpy() != 1) & ~stated,
    }
    excluded = np.logical_or(*exclusions.values())
    ruled = np.select([stated, excluded], [_RULED_IN, _RULED_OUT], log_odds)
    listed = shortlist(pairs, ruled, np.ones(len(ruled), bool))
    best, rows = listed.best, pairs.candidates.row[listed.best]
    raw = np.select([stated[best], excluded[best]], [1.0, 0.0], model.item_scores(listed))
    share, promise = settled or _estimated(model, raw[~stated[best]], len(owners) - int(stated[best].sum()), options)
    alone = corrected(model.trials, raw, share.likely)
    score = one_item_per_record(alone, rows, owners[listed.item])

    features = pairs.features.iloc[best]
    conflict = contradiction(features)
    doubts = [
        *((mask[best], text) for text, mask in exclusions.items()),
        (listed.tied, TIED),
        (
            (score <= 0.5)
            & (score < alone)
            & (alone >= min(0.5, 1 if promise.threshold is None else promise.threshold)),
            "another item fits the record as well",
        ),
        (conflict != "", conflict),
        (~(agrees_beyond_name(features) | stated[best]), "nothing agrees but the name"),
        (np.full(len(best), promise.threshold is None), "the linked items do not support the precision"),
        (score < (promise.threshold or 0), "the score is under the threshold"),
    ]
    reason = np.select([mask for mask, _ in doubts], [np.asarray(text, object) for _, text in doubts], "")
    decision = np.select([reason == "", score >= options.floor], [CONFIDENT, UNCERTAIN], NO_MATCH)
    method = np.where(stated[best] | excluded[best], "rule", "model")
    columns = {"item": listed.item, "pair": best, "score": score, "decision": decision, "reason": reason}
    return Decisions(pd.DataFrame({**columns, "method": method}), share, promise)


def _estimated(model: Model, scores: Array, items: int, options: Options) -> tuple[Share, Promise]:
    share = estimate_share(model.trials, scores, items)
    if options.threshold is None:
        return share, make_promise(model.trials, share, options.precision)
    return share, promise_at(model.trials, share, options.threshold)


def one_item_per_record(scores: Array, rows: Array, owners: Array) -> Array:
    """Items that want the same record share the chance of having it, in proportion to their odds."""
    odds = scores / (1 - scores).clip(1e-12)

    def summed(keys: Array) -> Array:
        position = np.unique(keys, return_inverse=True)[1]
        return np.bincount(position, odds)[position]

    rivals = (summed(rows) - summed(Candidates(owners, rows).codes())).clip(0)
    return np.where(rivals > 0, odds / (1 + odds + rivals), scores)
