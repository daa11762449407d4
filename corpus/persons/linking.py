"""From mentions to persons, and the table that lists them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from corpus.persons import evidence, priors
from corpus.persons.equivalence import Equivalence
from corpus.persons.itemsets import Itemset, choose_itemset
from corpus.persons.language import FIELDS
from corpus.persons.mentions import Corpus
from corpus.persons.pairs import Scored
from records.lists import Array


@dataclass(frozen=True)
class Method:
    name: str = "evidence"  # or "priors", which alone takes a census and equivalences
    threshold: float | None = None
    itemset_size: int = 0
    census: priors.Census | None = None
    equivalences: Mapping[str, Equivalence] = field(default_factory=dict)


@dataclass(frozen=True)
class Linked:
    scored: Scored
    clusters: Array
    itemset: Itemset | None


def link(corpus: Corpus, mentions: pd.DataFrame, method: Method | None = None) -> Linked:
    method = method or Method()
    records, entries = corpus.language.records(mentions), mentions["entry"].to_numpy()
    itemset = choose_itemset(corpus, mentions, method.itemset_size) if method.itemset_size else None
    context = itemset.present[entries] if itemset else None
    if method.name == "priors":
        scored, usual = priors.score_by_priors(records, context, method.census, method.equivalences), priors.THRESHOLD
    else:
        scored, usual = evidence.Evidence(records, entries, corpus.years[entries], context).scored(), evidence.THRESHOLD
    return Linked(scored, scored.clusters(usual if method.threshold is None else method.threshold), itemset)


def as_table(corpus: Corpus, mentions: pd.DataFrame, clusters: Array) -> pd.DataFrame:
    entries = mentions["entry"].to_numpy()
    offsets = np.array([document.offset for document in corpus.documents])[entries]
    return pd.DataFrame(
        {
            "document": np.array([document.name for document in corpus.documents], object)[entries],
            "start": mentions["start"] + offsets,
            "end": mentions["end"] + offsets,
            "text": mentions["text"],
            "cluster": clusters,
            **{name: mentions[name] for name in FIELDS},
            "year": ["" if np.isnan(year) else int(year) for year in corpus.years[entries]],
        }
    )
