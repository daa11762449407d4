"""A model for a catalog that has too few links to learn from. It ranks and scores, and can promise nothing."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from linker.blocking.candidates import Candidates
from linker.classifiers.fellegi_sunter import CATALOG_COMPARISONS, FellegiSunter
from linker.examples import MOST_ITEMS
from linker.job import Job
from linker.model import Model
from linker.pairs import Search, find_pairs
from linker.promise import NO_TRIALS
from linker.shortlist import odds_against_rivals
from records.lists import Array
from runtime.errors import CatalinkError

# Letter pairs forgive an added word or another order, which edits do not, and no label says that those are common.
_COMPARISONS = (
    ("name_bigram_cosine", (0.3, 0.45, 0.6, 0.75, 0.9, 0.999), "shared_rarity"),
    *(each for each in CATALOG_COMPARISONS if not each[0].startswith("name_")),
    ("distance", (20_000, 2000, 500, 150, 50), ""),
)
# Namesakes agree in date and position by chance alone. If they may agree more, their class takes in the matches.
_NAMESAKES = (0.5, dict.fromkeys(("born_gap", "born_parts", "died_gap", "distance"), 0))
_DEFAULTS = {"comparisons": _COMPARISONS, "related": (_NAMESAKES,)}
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
    unset = {name: value for name, value in _DEFAULTS.items() if getattr(classifier, name) is None}
    weights = clone(classifier).set_params(**unset)
    weights.fit(pd.concat([blocked.features, others]), np.repeat([np.nan, 0], sizes), np.repeat([1, stands_for], sizes))
    typical = random.permutation(blocked.features.to_numpy(np.float32))[:_TYPICAL_PAIRS]
    return Model(weights, odds_against_rivals(), NO_TRIALS), typical, len(items), sizes[0]
