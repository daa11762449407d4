"""LambdaMART orders a mention's candidates. A logistic model then says how likely the first is right."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from corpus.text.linking.features import Pairs
from records import lists
from records.lists import Array

if TYPE_CHECKING:
    from lightgbm import Booster

_COUNTS = ("links", "name_links", "candidates", "incoming", "added_title_words")
_SHARES = ("prior", "is_title", "is_redirect", "is_short_title", "is_in_dump", "link_probability", "commonness")
_FITS = ("own_words", "best_source_words")
_ODDS_PER_FIT, _NEAR = 10, 20  # the latter in tokens


@dataclass(frozen=True)
class Ranker:
    trees: "Booster"
    weights: Array  # one for each sign of `evidence`, and the intercept
    unknown: float  # how often a name without candidates has no page

    def judge(self, pairs: Pairs) -> tuple[Array, Array]:
        """Each mention's best page, and the probability that it is right."""
        scores = np.zeros(len(pairs.pages))
        if (has_rivals := np.repeat(pairs.sizes > 1, pairs.sizes)).any():
            scores[has_rivals] = self.trees.predict(pairs.matrix()[has_rivals], num_threads=1)
        best, signs = evidence(pairs, scores)
        return pairs.pages[best], 1 / (1 + np.exp(-signs @ self.weights[:-1] - self.weights[-1]))


def judge_unfitted(pairs: Pairs) -> tuple[Array, Array]:
    """For a dump with too few links to learn from: the context shifts the priors among a mention's candidates."""
    features, owners = pairs.features, lists.owners_of(pairs.sizes)
    fits = _ODDS_PER_FIT * sum(features[name] for name in _FITS) + (features["farthest_added_word"] <= _NEAR)
    weights = features["prior"] * np.exp(fits, dtype=float)
    best = lists.best_of_rows(weights, pairs.sizes)
    return pairs.pages[best], weights[best] / np.bincount(owners, weights) * np.bincount(owners, features["prior"])


def evidence(pairs: Pairs, scores: Array) -> tuple[Array, Array]:
    """Each mention's best row, and the signs of whether it is right."""
    best = lists.best_of_rows(scores, pairs.sizes)
    lead = 1 / lists.reduce_rows(np.add, np.exp(scores - np.repeat(scores[best], pairs.sizes)), pairs.sizes, 1)
    has_rivals, chosen = pairs.sizes > 1, {name: values[best] for name, values in pairs.features.items()}
    signs = [
        has_rivals,
        lead,
        has_rivals * np.log(lead / (1.001 - lead)),
        chosen["links"] == 0,
        chosen["rarest_added_word"] == 0,  # A word of the title is nowhere in the text.
        np.nan_to_num(chosen["rarest_added_word"]) > 0,
        *(np.log1p(chosen[name]) for name in _COUNTS),
        *(chosen[name] for name in _SHARES),
        *(3 * np.sqrt(chosen[name]) for name in _FITS),  # They are small, and the weights are penalised alike.
    ]
    return best, np.column_stack(signs).astype(float)
