"""Which link a person sees next, and what the reviews of a random sample say about the confident ones."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import betaincinv

from linker.deciding.decision import TIED
from linker.deciding.promise import CONFIDENCE
from records import lists
from records.catalogs import Entity
from records.decisions import CONFIDENT
from records.hashing import hash_texts, mix
from runtime.errors import CatalinkError
from store.database import Store
from store.ledger import RIGHT, UNSURE, WRONG
from store.pairs import Merges, as_tuples
from store.reviews import Reviews, record_review
from store.verdicts import Pair, newest_verdict, standing_verdicts

DOUBTFUL, AUDIT = "doubtful", "audit"
QUEUES = (DOUBTFUL, AUDIT, UNSURE)

_LEAST_SCORE = 0.05  # Under it, asking wastes a person's time.


@dataclass(frozen=True)
class Audit:
    """The verdicts on the first links of a random order, up to the first that has none."""

    right: int
    wrong: int
    unsure: int

    @property
    def size(self) -> int:
        return self.right + self.wrong + self.unsure

    @property
    def precision(self) -> float | None:
        return self.right / (self.right + self.wrong) if self.right + self.wrong else None

    @property
    def at_least(self) -> float:
        """The one-sided Clopper-Pearson bound, for which an unsure link is a wrong one."""
        return float(betaincinv(self.right, self.size - self.right + 1, 1 - CONFIDENCE)) if self.right else 0.0


class Queue:
    """Over the links of one `linker link`, whose import's token is the `seed`. For one thread at a time."""

    def __init__(self, store: Store, entity: Entity, links: pa.Table, seed: str) -> None:
        self._store, self._collection = store, entity.collection
        self._orders = {DOUBTFUL: as_tuples(_most_instructive(links)), AUDIT: as_tuples(_shuffled(links, seed))}
        self._proposed = {name: dict(order) for name, order in self._orders.items()}
        self._reviews = Reviews(store, entity.collection)
        self._elsewhere: dict[Pair, str] = {}  # the standing verdicts that are not reviews
        self._ever_elsewhere: set[Pair] = set()
        self._read_up_to: int | None = None
        self.refresh()

    def refresh(self) -> None:
        self._reviews.refresh()
        if (newest := newest_verdict(self._store, self._collection, reviews=False)) != self._read_up_to:
            standing = standing_verdicts(self._store, self._collection, Merges(self._store, self._collection))
            self._read_up_to = newest
            self._elsewhere = {
                pair: verdict
                for verdict, table in zip((RIGHT, WRONG), standing, strict=True)
                for pair in as_tuples(table)
                if self._reviews.latest.get(pair) != verdict
            }
            self._ever_elsewhere.update(self._elsewhere)
        self._said = self._reviews.latest | self._elsewhere
        confirmed = [pair for pair, verdict in self._said.items() if verdict == RIGHT]
        self._record_of, self._item_of = dict(confirmed), {tid: qid for qid, tid in confirmed}

    def verdict_on(self, pair: Pair) -> str | None:
        """A link is wrong too if its item or its record is confirmed in another."""
        said = self._said.get(pair)
        return WRONG if said != RIGHT and (pair[0] in self._record_of or pair[1] in self._item_of) else said

    def upcoming(self, name: str, count: int) -> list[Pair]:
        return list(islice(self._waiting(name), count))

    def drop(self, pair: Pair) -> None:
        """For a link that cannot be shown, since its item or its record is gone."""
        for name, proposed in self._proposed.items():
            if proposed.get(pair[0]) == pair[1]:
                del proposed[pair[0]]
                self._orders[name].remove(pair)
        self._reviews.latest.pop(pair, None)

    def left(self, name: str) -> int:
        if name == UNSURE:
            return sum(1 for _ in self._waiting(name))
        proposed = self._proposed[name]
        touched = {qid for qid, _ in self._said if qid in proposed}
        return len(proposed) - sum(self.verdict_on((qid, proposed[qid])) is not None for qid in touched)

    def audit(self) -> Audit:
        counts: Counter[str] = Counter()
        for verdict in map(self.verdict_on, self._orders[AUDIT]):
            if verdict is None:
                break
            counts[verdict] += 1
        return Audit(counts[RIGHT], counts[WRONG], counts[UNSURE])

    def record(self, pair: Pair, verdict: str) -> str | None:
        """Store a review, and return the one that it replaces."""
        self.refresh()
        (qid, tid), before = pair, self._reviews.latest.get(pair)
        if verdict == RIGHT:
            if self._elsewhere.get(pair) == WRONG:
                raise CatalinkError(f"people have rejected {qid} as {tid} elsewhere; reload the page")
            for other in ((qid, self._record_of.get(qid, tid)), (self._item_of.get(tid, qid), tid)):
                if other != pair:
                    raise CatalinkError(f"{other[0]} is confirmed as {other[1]} already")
        record_review(self._store, self._collection, pair, verdict)
        if pair in self._ever_elsewhere:  # Which of its verdicts stands may have changed.
            self._read_up_to = None
        self.refresh()
        return before

    def _waiting(self, name: str) -> Iterator[Pair]:
        if name != UNSURE:
            return (pair for pair in self._orders[name] if self.verdict_on(pair) is None)
        ours = (pair for pair in self._reviews.latest if any(pair[0] in each for each in self._proposed.values()))
        return (pair for pair in ours if self.verdict_on(pair) == UNSURE)


def _most_instructive(links: pa.Table) -> pa.Table:
    """Nearest to an even chance first. A tie comes last: nothing that the model sees would explain its verdict."""
    doubtful = links.filter((pc.field("decision") != CONFIDENT) & (pc.field("score") >= _LEAST_SCORE))
    tied = lists.to_numpy(pc.equal(doubtful["reason"].fill_null(""), TIED))
    return doubtful.take(np.argsort(np.abs(lists.to_numpy(doubtful["score"]) - 0.5) + tied, kind="stable"))


def _shuffled(links: pa.Table, seed: str) -> pa.Table:
    """The confident links. Each linking draws anew, so that links which passed one audit do not fill the next."""
    confident = links.filter(pc.field("decision") == CONFIDENT)
    return confident.take(np.argsort(mix(hash_texts(confident["qid"]) + hash_texts(pa.array([seed])))))
