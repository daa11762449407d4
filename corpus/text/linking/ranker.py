"""LambdaMART orders a mention's candidates. A logistic model then says how likely the first is right, or none is."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from corpus.text.linking.features import Pairs
from records import lists
from records.lists import Array

if TYPE_CHECKING:
    from lightgbm import Booster

# The outcomes: the first candidate is right, another is, or none is.
FIRST, ANOTHER, NONE = range(3)

_COUNTS = ("links", "name_links", "candidates", "incoming", "added_title_words")
_SHARES = ("prior", "is_title", "is_redirect", "is_short_title", "is_in_dump", "link_probability", "commonness")
_FITS = ("own_words", "best_source_words")


@dataclass(frozen=True)
class Ranker:
    trees: "Booster"
    weights: Array  # a column for each outcome, and a row for each sign of `evidence` and the intercept
    unknown: float  # how often a name without candidates has no page

    def judge(self, pairs: Pairs) -> tuple[Array, Array, Array]:
        """Each mention's best page, the probability that it is right, and that no candidate is."""
        scores = np.zeros(len(pairs.pages))
        if (has_rivals := np.repeat(pairs.sizes > 1, pairs.sizes)).any():
            scores[has_rivals] = self.trees.predict(pairs.matrix()[has_rivals], num_threads=1)
        best, signs = evidence(pairs, scores)
        odds = signs @ self.weights[:-1] + self.weights[-1]
        odds = np.exp(odds - odds.max(axis=1, keepdims=True))
        odds[pairs.sizes == 1, ANOTHER] = 0
        return pairs.pages[best], odds[:, FIRST] / odds.sum(axis=1), odds[:, NONE] / odds.sum(axis=1)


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
