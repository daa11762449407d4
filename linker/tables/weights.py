"""Scoring pairs of rows with no labels: Fellegi-Sunter weights, fitted to the candidates and to random pairs."""

import numpy as np
import pandas as pd
from scipy.special import expit

from linker.blocking.candidates import Candidates
from linker.classifiers.fellegi_sunter import CLOSELY, LOOSELY, FellegiSunter, Related
from linker.deciding.decision import one_item_per_record
from linker.tables.agreement import NAME_CONTAINED, agreement, compare_fields, level_count
from linker.tables.blocking import Sides, are_among
from linker.tables.fields import Field
from records.column_kinds import Kind
from records.lists import Array

_FITTED_PAIRS, _RANDOM_PAIRS = 150_000, 50_000
_ALL_COMPARED, _SHARE_LOST = 600_000, 0.002
_SUREST = 27.0  # log-odds that a chance can still hold
_PAIRS_AT_ONCE = 1_000_000
# If this share of a table's matched rows have two equally good matches, the other table has duplicates.
_SHARE_WITH_TWINS = 0.2
_TWIN_LOG_ODDS = 3.0


def fit_weights(
    fields: list[Field], sides: Sides, pairs: Candidates, labels: Array, strength: Array
) -> tuple[FellegiSunter, Candidates, Array]:
    """The model, the pairs worth comparing and their log-odds. A label is NaN where it is unknown.

    Of very many pairs, a sample shows under which `strength` of keys there are next to no matches.
    """
    random, count = np.random.default_rng(0), len(labels)
    fitted = (random.random(count) * count < _FITTED_PAIRS) | ~np.isnan(labels)
    drawn = sides.random_pairs(int(np.clip(count, 2000, _RANDOM_PAIRS)), random)
    drawn = drawn.where(~are_among(drawn, pairs))
    sample, others = (compare_fields(fields, each, agreement) for each in (pairs.where(fitted), drawn))
    # Together they stand for all pairs, and those that blocking passed over for no matches.
    stands_for = np.append(
        np.where(np.isnan(labels[fitted]), max(count / _FITTED_PAIRS, 1), 1),
        np.full(len(others), (sides.all_pairs - count) / max(len(others), 1)),
    )
    comparisons = [
        (f"{number}_level", tuple(range(1, level_count(field))), f"{number}_rarity")
        for number, field in enumerate(fields)
    ]
    model = FellegiSunter(comparisons, _related_classes(fields))
    model.fit(pd.concat([sample, others]), np.append(labels[fitted], np.zeros(len(others))), stands_for)
    log_odds = np.empty(count)
    log_odds[fitted] = model.log_odds(sample)
    kept = np.ones(count, bool)
    if count > _ALL_COMPARED:
        order = np.argsort(strength[fitted])
        lost = np.cumsum(expit(log_odds[fitted][order]))
        # One match to spare, since a sample with few of them shows little.
        kept = strength >= strength[fitted][order[lost.searchsorted(_SHARE_LOST * lost[-1] - 1)]]
    log_odds[kept & ~fitted] = weigh(model, fields, pairs.where(kept & ~fitted))
    return model, pairs.where(kept), log_odds[kept]


def _related_classes(fields: list[Field]) -> list[Related]:
    """Pairs that are loosely alike, and pairs that agree in all but what makes a thing itself.

    That is a person's name and birth, so housemates differ and someone who moved does not; a place's position, so
    branches differ; and otherwise the title.
    """

    def first(*kinds: Kind, role: str = "") -> list[int]:
        return [at for at, field in enumerate(fields) if field.kind in kinds and role in ("", field.role)][:1]

    name = first(Kind.PERSON, Kind.TITLE, role="name") or first(Kind.PERSON, Kind.TITLE)
    if name and fields[name[0]].kind == Kind.PERSON:
        own_name = {f"{name[0]}_level": NAME_CONTAINED}
        return [(LOOSELY, own_name), (CLOSELY, own_name | {f"{at}_level": 1 for at in first(Kind.DATE, role="born")})]
    itself = {f"{at}_level": NAME_CONTAINED for at in first(Kind.COORDINATE) + first(Kind.ADDRESS) or name}
    return [(LOOSELY, {}), (CLOSELY, itself)] if itself else [(LOOSELY, {})]


def weigh(model: FellegiSunter, fields: list[Field], pairs: Candidates) -> Array:
    batches = (np.s_[start : start + _PAIRS_AT_ONCE] for start in range(0, len(pairs.item) + 1, _PAIRS_AT_ONCE))
    compared = (compare_fields(fields, Candidates(pairs.item[at], pairs.row[at]), agreement) for at in batches)
    return np.concatenate([model.log_odds(batch) for batch in compared])


def exclusive_chances(pairs: Candidates, log_odds: Array, labels: Array) -> Array:
    """A row's matches in the other table share one chance, unless that table shows itself to have duplicates."""
    log_odds = np.select([labels == 1, labels == 0], [np.inf, -np.inf], log_odds).clip(-_SUREST, _SUREST)
    chances = alone = expit(log_odds)
    for rows, rivals in ((pairs.item, pairs.row), (pairs.row, pairs.item)):
        if not _has_twins(rows[log_odds > 0], log_odds[log_odds > 0]):
            chances = np.minimum(chances, one_item_per_record(alone, rows, rivals))
    return chances


def _has_twins(rows: Array, log_odds: Array) -> bool:
    best = pd.Series(log_odds).groupby(rows).transform("max").to_numpy()
    equals = np.unique(rows[log_odds > np.minimum(best - _TWIN_LOG_ODDS, best * 0.7)], return_counts=True)[1]
    return bool((equals > 1).sum() > max(_SHARE_WITH_TWINS * len(equals), 2))
