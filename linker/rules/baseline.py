"""Three plain rules to hold the classifiers against. None can promise a precision, so no link is confident."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from linker.deciding.evidence import agrees_beyond_name, contradiction
from linker.learning.examples import FEWEST_LINKS, Examples, gather_examples
from linker.links_file import links_table
from linker.options import Options
from linker.pairing.job import Job
from linker.pairing.pairs import Pairs
from linker.study.evaluation import Rates
from linker.tasks import candidates_of
from records import lists
from records.catalogs import Entity
from records.decisions import NO_MATCH, UNCERTAIN
from records.lists import Array
from store.database import Store

SIMILAR_NAMES = 0.9

# The strongest first.
RULES = {"links": "a URL or identifier is shared", "perfect": "a name is shared", "names": "the names are similar"}
_DATE_GAPS = ["born_gap", "died_gap", "born_after_death"]
_UNMEASURED = 0.5


@dataclass(frozen=True)
class Baseline:
    links: pa.Table
    unlinked_items: int
    measured: Rates | None  # on the linked items, each with and without its record; None if there are too few


def baseline(store: Store, entity: Entity, rules: Sequence[str] = (*RULES,), dates: bool = True) -> Baseline:
    """With `dates`, a pair whose dates differ is dropped. A missing date differs from nothing."""
    job = Job(store, entity)
    qids = lists.whole(job.unlinked["id"])
    pairs = candidates_of(job, job.unlinked, job.backlinks_among(qids))
    found = _matches(pairs, rules, dates, np.ones(len(pairs.tid), bool))
    precision, measured = pd.Series(dtype=float), None
    if job.are_among(job.right.qid.filter(job.right.row >= 0)).sum() >= FEWEST_LINKS:
        precision, measured = _measure(gather_examples(job), rules, dates)
    rivals = found.groupby(pairs.candidates.row[found["pair"]])["item"].transform("size")
    score = found["case"].map(precision).fillna(_UNMEASURED / found["tied"]).clip(upper=1 / found["tied"]) / rivals
    reason = found["rule"].where(found["tied"] == 1, found["rule"] + " with several records")
    decision = np.where(score >= Options.floor, UNCERTAIN, NO_MATCH)
    rows = found.assign(score=score, decision=decision, reason=reason, method="rule")
    return Baseline(links_table(qids, pairs.tid, rows), len(qids), measured)


def _matches(pairs: Pairs, rules: Sequence[str], dates: bool, present: Array) -> pd.DataFrame:
    """Each item's best pair under the rules. Its `case` is the kind of match, whose precision can be measured."""
    features = pairs.features
    holds = {
        "links": (features[["url_exact", "identifiers_shared"]] > 0).any(axis=1),
        "perfect": features["name_exact"] == 1,
        "names": features["name_any_order"] >= SIMILAR_NAMES,
    }
    strength = np.select([holds[rule] & (rule in rules) for rule in RULES], range(len(RULES), 0, -1))
    gaps = features[_DATE_GAPS].reindex(columns=features.columns)
    agree, differ = dates & agrees_beyond_name(gaps), dates & (contradiction(gaps) != "")
    rank = strength * 2 + agree
    found = pd.DataFrame({"item": pairs.candidates.item, "pair": np.arange(len(rank)), "rank": rank})
    found = found[present & (strength > 0) & ~differ]
    found = found[found["rank"] == found.groupby("item")["rank"].transform("max")]
    found = found.assign(tied=found.groupby("item")["pair"].transform("size")).drop_duplicates("item")
    rule = np.array([*RULES.values()], object)[len(RULES) - strength[found["pair"]]]
    return found.assign(rule=rule, case=found["rank"] * 2 + (found["tied"] > 1))


def _measure(examples: Examples, rules: Sequence[str], dates: bool) -> tuple[pd.Series, Rates]:
    """Each case's precision, and the rates of all together."""
    worlds = (np.ones(len(examples.label), bool), ~examples.label)
    found = pd.concat([_matches(examples.pairs, rules, dates, present) for present in worlds], ignore_index=True)
    weight = examples.weight[found["item"]]
    counts = pd.DataFrame({"hits": weight * examples.label[found["pair"]], "claimed": weight})
    cases = counts.groupby(found["case"]).sum().query("claimed > 0")
    findable = examples.weight.sum() / (1 - examples.dead_share)
    rates = Rates.of(*np.array([[*counts.sum(), findable]]).T)
    # Laplace's rule: a case seen a few times without an error is not yet sure.
    return (cases["hits"] + 1) / (cases["claimed"] + 2), rates
