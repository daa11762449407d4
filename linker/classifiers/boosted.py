"""The default classifier: LightGBM, told which way each feature can push."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from records.lists import Array
from runtime.errors import explained

# With a thousand links to learn from, these keep the trees from learning that more agreement is worse.
_MORE_IS_LIKELIER = """
    name_exact name_levenshtein name_bigram_cosine name_tokens_shared name_as_written name_any_order
    name_unspaced name_sound name_start main_name names_matching shared_rarity rarest_shared item_words_found
    record_words_found worst_word first_word last_word born_similar died_similar born_parts died_parts
    occupations_shared trades_shared item_trades_found record_trades_found main_trade_found
    described_trades_found same_gender same_kind url_exact url_tokens_shared identifiers_shared related_shared
    related_containment description_cosine genres_shared same_place sounds_like sounds_rare
    sounds_worst_record_word sounds_worst_item_word sounds_last_word sounds_second_word title_is_part
"""
_LESS_IS_LIKELIER = """
    item_words_missing record_words_missing numbers_differ born_gap died_gap born_after_death
    identifiers_differing other_words_usual distance
"""
_DIRECTIONS = dict.fromkeys(_MORE_IS_LIKELIER.split(), 1) | dict.fromkeys(_LESS_IS_LIKELIER.split(), -1)

# A pair meets no further trees once its log-odds are beyond half of this margin.
_STOP_WHEN_SURE: dict[str, Any] = {"pred_early_stop": True, "pred_early_stop_freq": 10, "pred_early_stop_margin": 14.0}

_MANY_PAIRS, _SCREENING_PAIRS = 80_000, 25_000
_SCREENING_ROUNDS, _SCREENING_RATE = 16, 0.4
# A wrong pair that the screen gives this chance, or more, is always learnt from; an easier one in proportion.
_HARD, _LEAST_SAMPLED = 0.005, 0.1


class BoostedTrees(ClassifierMixin, BaseEstimator):
    def __init__(
        self,
        n_estimators: int = 200,
        learning_rate: float = 0.07,
        num_leaves: int = 12,
        min_child_samples: int = 5,
        colsample_bytree: float = 0.4,
        reg_lambda: float = 1.0,
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.min_child_samples = min_child_samples
        self.colsample_bytree = colsample_bytree
        self.reg_lambda = reg_lambda
        self.random_state = random_state

    def fit(self, features: pd.DataFrame, labels: Array) -> Self:
        with explained("cannot load LightGBM, which needs the system's OpenMP library", OSError):
            import lightgbm

        settings = self.get_params() | {
            "objective": "binary",
            "monotone_constraints": [_DIRECTIONS.get(name, 0) for name in features.columns],
            "min_child_samples": int(np.clip(labels.sum() // 4, 1, self.min_child_samples)),
            "min_sum_hessian_in_leaf": min(0.3, labels.sum() / 100),
            "max_bin": 63,
            "deterministic": True,
            "force_col_wise": True,
            # Folds and batches run side by side instead: OpenMP crawls when another program has a core.
            "num_threads": 1,
            "verbosity": -1,
        }
        rounds = settings.pop("n_estimators")
        weights = _sample_weights(features, np.asarray(labels), settings)
        kept = weights > 0
        self.booster_ = lightgbm.train(
            settings, lightgbm.Dataset(features[kept], labels[kept], weight=weights[kept]), rounds
        )
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, features: pd.DataFrame) -> Array:
        match = np.asarray(self.booster_.predict(features, num_threads=1, **_STOP_WHEN_SURE))
        # The likely pairs are few, and how sure each is decides what is confident.
        if (likely := match > 0.5).any():
            match[likely] = self.booster_.predict(features[likely], num_threads=1)
        return np.column_stack([1 - match, match])

    def predict(self, features: pd.DataFrame) -> Array:
        return (self.predict_proba(features)[:, 1] >= 0.5).astype(int)


def _sample_weights(features: pd.DataFrame, labels: Array, settings: dict[str, Any]) -> Array:
    """Most wrong pairs are plainly wrong. Where there are many, a few with more weight stand for the rest."""
    import lightgbm

    if len(labels) < _MANY_PAIRS:
        return np.ones(len(labels))
    random = np.random.default_rng(settings["random_state"])
    some = random.random(len(labels)) < _SCREENING_PAIRS / len(labels)
    quick = settings | {"learning_rate": _SCREENING_RATE, "colsample_bytree": 1.0, "max_delta_step": 2.0}
    screen = lightgbm.train(quick, lightgbm.Dataset(features[some], labels[some]), _SCREENING_ROUNDS)
    chance = (np.asarray(screen.predict(features, num_threads=1)) / _HARD + labels).clip(_LEAST_SAMPLED, 1)
    return (random.random(len(labels)) < chance) / chance
