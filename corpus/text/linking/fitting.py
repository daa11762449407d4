"""Fitting the ranker on the links of the dictionary's sample, each page with its own links out of the counts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from corpus.text.linking.context import Context
from corpus.text.linking.counts import Counts
from corpus.text.linking.features import FALLING, RISING, Pairs, pairs_of
from corpus.text.linking.ranker import Ranker, evidence
from records import lists
from records.lists import Array
from records.sorted_keys import find
from records.text_keys import code_point_offsets
from runtime.progress import tracked
from store.anchors import Dictionary

if TYPE_CHECKING:
    from lightgbm import Booster

FOLDS = 5
FEWEST_LINKS = 100  # that have several candidates, the right one among them

_MOST_PAIRS = 300_000
_ROUNDS = 300
_LINKS_PER_LEAF, _FEWEST_LEAVES, _MOST_LEAVES = 500, 6, 31
_SETTINGS = {
    "objective": "lambdarank",
    "learning_rate": 0.05,
    "min_data_in_leaf": 15,
    "feature_fraction": 0.5,
    "extra_trees": True,
    "lambda_l2": 1,
    "num_threads": 1,
    "deterministic": True,
    "force_row_wise": True,
    "verbose": -1,
}


@dataclass(frozen=True)
class Examples:
    pairs: Pairs
    is_right: Array  # for each pair
    folds: Array  # for each link; those of one page are in one fold
    unknown: float

    @property
    def can_teach(self) -> Array:
        return (self.pairs.sizes > 1) & self.has_right

    @property
    def has_right(self) -> Array:
        return lists.reduce_rows(np.logical_or, self.is_right, self.pairs.sizes, False)


def examples_of(dictionary: Dictionary) -> Examples | None:
    """None if they are too few to learn from."""
    found, answers, unlinked, count = [], [], [], 0
    for row in tracked("Reading the sample's links", range(size := len(dictionary["sample_pages"])), size):
        pairs, is_right, has_no_page = _of_page(dictionary, row)
        unlinked.append(has_no_page)
        if pairs:
            found.append(pairs)
            answers.append(is_right)
            if (count := count + len(is_right)) > _MOST_PAIRS:
                break
    if not found:
        return None
    features = {name: np.concatenate([each.features[name] for each in found]) for name in found[0].features}
    pairs = Pairs(
        np.concatenate([each.sizes for each in found]), np.concatenate([each.pages for each in found]), features
    )
    folds = lists.owners_of(np.array([len(each.sizes) for each in found])) % FOLDS
    unknown = np.concatenate([*unlinked, [True, False]]).mean()
    examples = Examples(pairs, np.concatenate(answers), folds, float(unknown))
    taught = np.bincount(folds[examples.can_teach], minlength=FOLDS)
    return examples if taught.sum() >= FEWEST_LINKS and taught.all() else None


def fit(examples: Examples) -> Ranker:
    from sklearn.linear_model import LogisticRegression

    best, signs = evidence(examples.pairs, out_of_fold_scores(examples))
    # One average example of each outcome keeps it possible even if the sample never shows it.
    signs, outcomes = np.vstack([signs, *[signs.mean(axis=0)] * 2]), np.append(examples.is_right[best], [True, False])
    model = LogisticRegression(solver="newton-cholesky").fit(signs, outcomes)
    return Ranker(_trees(examples, examples.can_teach), np.append(model.coef_, model.intercept_), examples.unknown)


def out_of_fold_scores(examples: Examples) -> Array:
    matrix, sizes, scores = examples.pairs.matrix(), examples.pairs.sizes, np.zeros(len(examples.is_right))
    for fold in tracked("Fitting the ranker", range(FOLDS), FOLDS):
        rows = np.repeat((examples.folds == fold) & (sizes > 1), sizes)
        trees = _trees(examples, examples.can_teach & (examples.folds != fold))
        scores[rows] = trees.predict(matrix[rows], num_threads=1)
    return scores


def _trees(examples: Examples, links: Array) -> "Booster":
    import lightgbm

    pairs, rows = examples.pairs, np.repeat(links, examples.pairs.sizes)
    settings = _SETTINGS | {
        "num_leaves": int(np.clip(links.sum() // _LINKS_PER_LEAF, _FEWEST_LEAVES, _MOST_LEAVES)),
        "monotone_constraints": [(name in RISING) - (name in FALLING) for name in pairs.features],
    }
    data = lightgbm.Dataset(pairs.matrix()[rows], examples.is_right[rows], group=pairs.sizes[links])
    return lightgbm.train(settings, data, _ROUNDS)


def _of_page(dictionary: Dictionary, row: int) -> tuple[Pairs | None, Array, Array]:
    """The pairs, which of them are right, and for each link without candidates whether it has no page."""
    counts, span = Counts(dictionary, without=row), dictionary.span("sample_names", row)
    in_prose = dictionary["sample_starts"][span] >= 0
    keys, targets, starts, stops = (
        dictionary[f"sample_{name}"][span][in_prose] for name in ("names", "targets", "starts", "stops")
    )
    names = find(dictionary["names"], keys)
    candidates = counts.candidates(names)
    found = candidates.sizes > 0
    has_no_page = (targets[~found] < 0) | ~counts.are_known(targets[~found])
    if not found.any():
        return None, found[:0], has_no_page
    text = dictionary.text("sample_texts", row)
    starts, stops = (code_point_offsets(text, offsets[found]) for offsets in (starts, stops))
    pairs = pairs_of(Context(text, counts), names[found], starts, stops, candidates.of(found))
    return pairs, pairs.pages == targets[candidates.owners], has_no_page
