"""What a person needs to judge a link: the item beside its best candidates, and the reasons for each score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from linker.blocking.candidates import Candidates
from linker.blocking.nearness import POSITION
from linker.deciding.evidence import FAR_METRES, NEAR_METRES, YEARS_OF_SLACK
from linker.explanation.explaining import Reason, reasons_for
from linker.serving.desk import Desk
from records import lists
from store.verdicts import Pair

AGREES, NEAR, CONFLICTS = "agrees", "near", "conflicts"

_RIVALS, _LEAST_RIVAL_SCORE = 2, 0.002
_RELATED_NAMED = 5
_TYPICAL_STEP = 5  # Of the typical pairs, a card has time for one in this many.
_NEAR_NAME, _NEAR_SOUND_BITS, _NEAR_TEXT = 0.75, 10, 0.3
# Sharing any of these is an agreement, and sharing none says little.
_SHARED = {
    "occupations": ["trades_shared", "occupations_shared"],
    "urls": ["url_exact"],
    "identifiers": ["identifiers_shared"],
    "related": ["related_shared"],
    "genres": ["genres_shared"],
    **{field: ["same_place"] for field in ("birth_places", "death_places", "places")},
}


@dataclass(frozen=True)
class Candidate:
    record: dict[str, Any]
    pair_score: float
    marks: dict[str, str]  # by field
    reasons: list[Reason]


@dataclass(frozen=True)
class Card:
    item: dict[str, Any]
    link: dict[str, Any]  # the item's row from `linker link`
    candidates: list[Candidate]  # the one asked about, then its rivals


def make_card(desk: Desk, pair: Pair) -> Card | None:
    """None if an import has dropped the item or the record since they were linked."""
    job, qid = desk.job, pair[0]
    item, row = _with(desk.unlinked, "id", qid) or _with(job.items, "id", qid), desk.locate(pa.array([pair[1]]))
    if not len(item) or row[0] < 0:
        return None
    found = desk.find(item, job.closed, Candidates(np.zeros(1, np.int64), row))
    rows, scores = found.pairs.candidates.row, expit(found.log_odds)
    rejected = job.wrong.row[lists.to_numpy(pc.equal(job.wrong.qid, qid))]
    rivals = np.flatnonzero((rows != row[0]) & ~np.isin(rows, rejected) & (scores >= _LEAST_RIVAL_SCORE))
    shown = [*np.flatnonzero(rows == row[0]), *rivals[np.argsort(-scores[rivals], kind="stable")][:_RIVALS]]
    typical = desk.stored.typical[::_TYPICAL_STEP]
    ours, *theirs = _with_related_names(desk, item.to_pylist() + found.records.take(shown).to_pylist())
    candidates = [
        Candidate(
            record,
            float(scores[at]),
            marks_of(found.pairs.features.iloc[at]),
            reasons_for(desk.stored.model, found.pairs, at, typical)[1],
        )
        for at, record in zip(shown, theirs, strict=True)
    ]
    return Card(ours, _with(desk.links, "qid", qid).to_pylist()[0], candidates)


def marks_of(features: pd.Series) -> dict[str, str]:
    """Read from a pair's features, so that the marks show what the model saw. A missing value has no mark."""
    seen = features.to_dict()
    marks = {field: AGREES for field, names in _SHARED.items() if any(seen[name] > 0 for name in names)}
    if seen["identifiers_differing"] > 0:
        marks["identifiers"] = CONFLICTS
    if seen["description_cosine"] >= _NEAR_TEXT:
        marks["descriptions"] = NEAR
    for field in ("gender", "kind"):
        if not np.isnan(same := seen[f"same_{field}"]):
            marks[field] = AGREES if same else CONFLICTS
    if not np.isnan(metres := seen["distance"]):
        marks |= dict.fromkeys(
            POSITION, AGREES if metres <= NEAR_METRES else NEAR if metres <= FAR_METRES else CONFLICTS
        )
    return marks | _name_mark(seen) | _date_marks(seen)


def _with_related_names(desk: Desk, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each side's related records, by name where the catalog has one. Those that the item shares come first."""
    ours, theirs = set(records[0]["related"]), {tid for record in records[1:] for tid in record.get("related", ())}
    ordered = [sorted(each.get("related", ()), key=lambda tid: not (tid in ours and tid in theirs)) for each in records]
    names = desk.names_of([tid for tids in ordered for tid in tids[:_RELATED_NAMED]])
    return [
        record | {"related": [names.get(tid, tid) for tid in tids]}
        for record, tids in zip(records, ordered, strict=True)
    ]


def _name_mark(seen: Mapping[str, float]) -> dict[str, str]:
    if seen["name_exact"] == 1:
        return {"names": AGREES}
    is_near = seen["name_any_order"] >= _NEAR_NAME or seen["sounds_like"] >= _NEAR_SOUND_BITS
    return {"names": NEAR} if is_near else {}


def _date_marks(seen: Mapping[str, float]) -> dict[str, str]:
    marks = {}
    for field in ("born", "died"):
        if not np.isnan(gap := seen[f"{field}_gap"]):
            marks[field] = CONFLICTS if gap > YEARS_OF_SLACK else AGREES if seen[f"{field}_similar"] == 1 else NEAR
    if seen["born_after_death"] > YEARS_OF_SLACK:
        marks |= {"born": CONFLICTS, "died": CONFLICTS}
    return marks


def _with(table: pa.Table, column: str, value: str) -> pa.Table:
    row = pc.index(table[column], value).as_py()
    return table.slice(max(row, 0), int(row >= 0))
