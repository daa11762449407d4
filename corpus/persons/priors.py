"""Van der Burgh's linker: no field may differ, and the rarer what two mentions share, the surer the link."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from corpus.persons.equivalence import Equivalence
from corpus.persons.language import FIELDS, Language
from corpus.persons.pairs import Scored, pairs_sharing, shared
from linker.blocking.candidates import Candidates
from records.lists import Array
from records.tables import plain_header, read_rows
from runtime.errors import CatalinkError

THRESHOLD = 6.0
EQUIVALENCES = {
    **dict.fromkeys(FIELDS, Equivalence("exact")),
    "forename": Equivalence("edit", 0.2),
    **dict.fromkeys(["surname", "provenance"], Equivalence("edit", 0.3)),
}

Census = Mapping[str, pd.Series]  # for a field, the share of people with each value

_MOST_PAIRS = 3_000_000  # for each name field


def read_census(path: Path, language: Language) -> Census:
    """A table of `field`, `value` and `count`. Counts that sum to 1 or less are shares already."""
    rows = []
    for row in read_rows(path, ["field", "value", "count"]):
        field, count = plain_header(row["field"]), pd.to_numeric("".join(row["count"].split()), errors="coerce")
        if field not in FIELDS:
            raise row.error(f"{row['field']!r} is no field; choose from {', '.join(FIELDS)}")
        if not row["value"]:
            raise row.error("the value is empty")
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", row["count"]):
            raise row.error(f"the count {row['count']} can be read in two ways; write thousands without a separator")
        if not 0 < count < np.inf:
            raise row.error(f"the count of {row['value']!r} is {row['count']!r}, not a number like 12 or 0.5")
        rows.append((field, row["value"], count))
    if not rows:
        raise CatalinkError(f"{path} has no rows")
    return {
        field: part["count"].groupby(language.standard(field, part["value"])).sum() / max(part["count"].sum(), 1)
        for field, part in pd.DataFrame(rows, columns=["field", "value", "count"]).groupby("field")
    }


class _Field:
    def __init__(self, values: pd.Series, equivalence: Equivalence, census: pd.Series | None) -> None:
        priors = values[values != ""].value_counts(normalize=True)
        if census is not None:  # A value that the census lacks is as rare as its rarest.
            priors = census.reindex(census.index.union(priors.index), fill_value=census.min()).drop("", errors="ignore")
        priors = priors.sort_index()
        self.codes = priors.index.get_indexer(values)
        self._equivalent = equivalence.matrix(priors.index.to_numpy(object))
        self._weighted = self._equivalent.multiply(priors.to_numpy()).tocsr()

    def blocks(self) -> Array:
        return np.append(connected_components(self._equivalent)[1], -1)[self.codes]

    def log_priors(self, pairs: Candidates) -> Array:
        """Of all that is equivalent to either value. 0 if one is missing, and inf if they differ."""
        ours, theirs = self.codes[pairs.item], self.codes[pairs.row]
        known, logs = (ours >= 0) & (theirs >= 0), np.zeros(len(ours))
        if known.any():
            position, distinct = pd.factorize(Candidates(ours[known], theirs[known]).codes())
            values, of_values = Candidates.from_codes(distinct), np.full(len(distinct), np.inf)
            alike = self._equivalent[values.item, values.row] > 0
            values, of_class = values.where(alike), self._weighted.sum(axis=1)
            both = shared(self._weighted, self._equivalent, values)
            of_values[alike] = np.log(of_class[values.item] + of_class[values.row] - both)
            logs[known] = of_values[position]
        return logs


def score_by_priors(
    records: pd.DataFrame,
    context: Array | None = None,
    census: Census | None = None,
    equivalences: Mapping[str, Equivalence] | None = None,
) -> Scored:
    """The score is the confidence, the sum of log probabilities, with its sign turned.

    `context` says which words of the itemset each mention's document has. An absent word is a missing value.
    """
    present = np.zeros((len(records), 0), bool) if context is None else context
    chosen = EQUIVALENCES | dict(equivalences or {})
    fields = {name: _Field(records[name], chosen[name], (census or {}).get(name)) for name in FIELDS}
    names = ["surname", "forename", "provenance"]
    columns = [fields[name].codes for name in dict.fromkeys([*names, *FIELDS])]
    _, firsts, groups = np.unique(np.column_stack([*columns, present]), axis=0, return_index=True, return_inverse=True)
    log_shares = np.log(present.mean(axis=0).clip(1e-9))

    def scores(pairs: Candidates) -> Array:
        mentions = Candidates(firsts[pairs.item], firsts[pairs.row])
        confidence = np.sum([field.log_priors(mentions) for field in fields.values()], axis=0)
        for word, log_share in zip(present.T, log_shares, strict=True):
            confidence += (word[mentions.item] & word[mentions.row]) * log_share
        return -confidence

    every = np.arange(len(firsts))
    pairs = pairs_sharing([fields[name].blocks()[firsts] for name in names], every, _MOST_PAIRS)
    return Scored(groups, scores(Candidates(every, every)), pairs, scores(pairs))
