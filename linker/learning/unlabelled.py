"""A model for a catalog that has too few links to learn from. It ranks and scores, and can promise nothing."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from linker.blocking.candidates import Candidates
from linker.classifiers.fellegi_sunter import FellegiSunter
from linker.deciding.promise import NO_TRIALS
from linker.deciding.shortlist import odds_against_rivals
from linker.learning.examples import MOST_ITEMS
from linker.learning.model import Model
from linker.pairing.job import Job
from linker.pairing.pairs import Search, find_pairs
from records.lists import Array
from runtime.errors import CatalinkError

_RANDOM_PAIRS = 20_000
_TYPICAL_PAIRS = 100


def train_unlabelled(job: Job, classifier: FellegiSunter) -> tuple[Model, Array, int, int]:
    """The model, the features of some typical pairs, and how many items and pairs it has seen."""
    items, random = job.unlinked.slice(0, MOST_ITEMS), np.random.default_rng(0)
    nothing = Candidates(*np.zeros((2, 0), np.int64))
    blocked = find_pairs(items, job, Search(job.closed, nothing, nothing, job.candidates))
    if not len(blocked.tid):
        raise CatalinkError(f"nothing to learn from: blocking finds no record for any unlinked item of {job.entity}")
    drawn = Candidates(*(random.integers(count, size=_RANDOM_PAIRS) for count in (len(items), job.target.rows)))
    drawn = Candidates.from_codes(np.setdiff1d(drawn.codes(), blocked.candidates.codes()))
    others = find_pairs(items, job, Search(np.ones(job.target.rows, bool), nothing, drawn, job.candidates)).features
    # The random pairs stand for all that blocking passed over, and none of those is taken for a match.
    sizes = [len(blocked.tid), len(others)]
    stands_for = (len(items) * job.target.rows - sizes[0]) / max(sizes[1], 1)
    weights = clone(classifier)
    weights.fit(pd.concat([blocked.features, others]), np.repeat([np.nan, 0], sizes), np.repeat([1, stands_for], sizes))
    typical = random.permutation(blocked.features.to_numpy(np.float32))[:_TYPICAL_PAIRS]
    return Model(weights, odds_against_rivals(), NO_TRIALS), typical, len(items), sizes[0]
