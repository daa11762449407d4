"""What a pair's features say by themselves, whatever the score: a confident link must pass these."""

import numpy as np
import pandas as pd

from records.lists import Array

# Sources often differ by a year, on a birth as on a release.
YEARS_OF_SLACK = 1
# Two sources mostly put one building within the first of these, and one village within the second.
NEAR_METRES, FAR_METRES = 200, 5000
_GAPS = ["born_gap", "died_gap"]
_SHARED = ["trades_shared", "same_place", "url_exact", "identifiers_shared", "related_shared"]

# All that deciding reads of a pair once it is scored.
DECISIVE_FEATURES = [*_GAPS, *_SHARED, "born_after_death", "same_gender", "same_kind", "name_exact", "distance"]


def agrees_beyond_name(features: pd.DataFrame) -> Array:
    """A date, a trade, a place or position, a URL or identifier, or a related record. Not gender or kind."""
    dates = [features[name].to_numpy() <= YEARS_OF_SLACK for name in _GAPS]
    shared = [features[name].to_numpy() > 0 for name in _SHARED]
    return np.any([*dates, *shared, features["distance"].to_numpy() <= NEAR_METRES], axis=0)


def contradiction(features: pd.DataFrame) -> Array:
    """For each pair, the first flat contradiction in words, or an empty string."""
    checks = {
        "the dates of birth or release differ": features["born_gap"].to_numpy() > YEARS_OF_SLACK,
        "the dates of death differ": features["died_gap"].to_numpy() > YEARS_OF_SLACK,
        "one was born after the other died": features["born_after_death"].to_numpy() > YEARS_OF_SLACK,
        "the genders differ": features["same_gender"].to_numpy() == 0,
        "one is a person and the other a band": features["same_kind"].to_numpy() == 0,
        f"they lie over {FAR_METRES // 1000} km apart": features["distance"].to_numpy() > FAR_METRES,
    }
    return np.array(["", *checks], object)[np.select(list(checks.values()), range(1, len(checks) + 1))]
