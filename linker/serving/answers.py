"""Answering queries, each a record that somebody describes, with the catalog's records or with the stored items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from linker.blocking.candidates import Candidates
from linker.deciding.decision import decide
from linker.deciding.promise import Share, make_promise
from linker.options import Options
from linker.pairing.job import Backlinks
from linker.serving.desk import NO_PAIRS, Desk, Found
from records import lists
from records.decisions import CONFIDENT
from records.lists import Array

# A batch is too small to show how many queries have a record, and an answer must not depend on its batch.
_SHARE = Share(likely=0.5, at_least=0.25)


@dataclass(frozen=True)
class Answer:
    record: dict[str, Any]
    score: float
    is_confident: bool
    doubt: str  # of the best candidate, why it is not confident


class Answerer:
    """One direction's candidates, decided on as `linker link` decides."""

    def __init__(self, desk: Desk, options: Options) -> None:
        self._desk, self._options = desk, options
        self._settled = _SHARE, make_promise(desk.stored.model.trials, _SHARE, options.precision)

    def answer(self, queries: pa.Table, limits: Sequence[int]) -> list[list[Answer]]:
        """For each query its candidates, the best first. A query's identifier in the catalog settles it."""
        tids, owners = lists.flatten(lists.tagged(queries["identifiers"], self._desk.entity.collection.property))
        stated = self._stated(tids, owners) if len(tids) else NO_PAIRS
        found = self._find(queries, stated)
        if len(tids):
            found = found.where(~self._ruled_out(found, tids, owners) | _among(found, stated))
        # Two queries may well mean the same thing, so they do not compete for it.
        one_owner, known = np.zeros(len(queries), np.int64), Backlinks(stated, stated.row[:0])
        model, item = self._desk.stored.model, found.pairs.candidates.item
        decided = decide(model, found.pairs, found.log_odds, one_owner, known, self._options, self._settled).rows
        answers: list[list[Answer]] = [[] for _ in limits]
        records = found.records.to_pylist()
        for query, best, score, decision, doubt in zip(
            *(decided[name].tolist() for name in ("item", "pair", "score", "decision", "reason")), strict=True
        ):
            own = np.flatnonzero(item == query)
            rivals = own[own != best][np.argsort(-found.log_odds[own[own != best]], kind="stable")]
            # The candidates share one chance in proportion to their odds.
            scores = score * np.exp(found.log_odds[rivals] - found.log_odds[best]).clip(max=1) * (score < 1)
            others = (Answer(records[at], each, False, "") for at, each in zip(rivals, scores.tolist(), strict=True))
            answers[query] = [Answer(records[best], score, decision == CONFIDENT, doubt), *others][: limits[query]]
        return answers

    def look_up(self, identifier: str) -> dict[str, Any] | None:
        raise NotImplementedError

    def _stated(self, tids: pa.Array, owners: Array) -> Candidates:
        raise NotImplementedError

    def _find(self, queries: pa.Table, stated: Candidates) -> Found:
        raise NotImplementedError

    def _ruled_out(self, found: Found, tids: pa.Array, owners: Array) -> Array:
        raise NotImplementedError


class RecordAnswerer(Answerer):
    """Finds the catalog's records, whether or not they are linked."""

    def __init__(self, desk: Desk, options: Options) -> None:
        super().__init__(desk, options)
        self._closed = np.zeros(desk.job.target.rows, bool)
        self._closed[desk.job.target.placeholders()] = True

    def look_up(self, identifier: str) -> dict[str, Any] | None:
        return next(
            iter(self._desk.records.take(self._stated(pa.array([identifier]), np.zeros(1)).row).to_pylist()), None
        )

    def _stated(self, tids: pa.Array, owners: Array) -> Candidates:
        rows = self._desk.locate(tids)
        return Candidates(owners.astype(np.int64), rows).where(rows >= 0)

    def _find(self, queries: pa.Table, stated: Candidates) -> Found:
        return self._desk.find(queries, self._closed, stated)

    def _ruled_out(self, found: Found, tids: pa.Array, owners: Array) -> Array:
        """A query that names its record means no other."""
        return np.isin(found.pairs.candidates.item, owners)


def _among(found: Found, pairs: Candidates) -> Array:
    return np.isin(found.pairs.candidates.codes(), pairs.codes())
