"""What a pair's features say by themselves, whatever the score: a confident link must pass these."""

import numpy as np
import pandas as pd

from records.lists import Array

# Sources often differ by a year, on a birth as on a release.
_YEARS_OF_SLACK = 1
# Two sources mostly put one building within the first of these, and one village within the second.
_NEAR, _FAR = 200, 5000  # metres
_GAPS = ["born_gap", "died_gap"]
_SHARED = ["trades_shared", "same_place", "url_exact", "identifiers_shared", "related_shared"]

# All that deciding reads of a pair once it is scored.
DECISIVE_FEATURES = [*_GAPS, *_SHARED, "born_after_death", "same_gender", "same_kind", "name_exact", "distance"]


def agrees_beyond_name(features: pd.DataFrame) -> Array:
    """A date, a trade, a place or position, a URL or identifier, or a related record. Not gender or kind."""
    dates, shared = features[_GAPS] <= _YEARS_OF_SLACK, features[_SHARED] > 0
    return (dates.any(axis=1) | shared.any(axis=1) | (features["distance"] <= _NEAR)).to_numpy()


def contradiction(features: pd.DataFrame) -> Array:
    """For each pair, the first flat contradiction in words, or an empty string."""
    checks = {
        "the dates of birth or release differ": features["born_gap"] > _YEARS_OF_SLACK,
        "the dates of death differ": features["died_gap"] > _YEARS_OF_SLACK,
        "one was born after the other died": features["born_after_death"] > _YEARS_OF_SLACK,
        "the genders differ": features["same_gender"] == 0,
        "one is a person and the other a band": features["same_kind"] == 0,
        f"they lie over {_FAR // 1000} km apart": features["distance"] > _FAR,
    }
    return np.array(["", *checks], object)[np.select(list(checks.values()), range(1, len(checks) + 1))]
