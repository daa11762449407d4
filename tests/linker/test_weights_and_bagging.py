import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from linker.classifiers.bagging import ThresholdBagging, top_model
from linker.classifiers.fellegi_sunter import FellegiSunter
from linker.classifiers.xgboost_trees import XGBoostTrees
from tests.linker.quick import needs_networks, needs_xgboost
from tests.linker.test_classifiers import FEATURES, LABELS, TRAINING


def test_the_weights_are_recovered_without_labels():
    random = np.random.default_rng(0)
    is_match, u = random.random(20_000) < 0.05, np.array([1 / 7, 0.01, 0.05, 0.02])
    agrees = random.random((len(is_match), 4)) < np.where(is_match[:, None], 0.96, u)
    model = FellegiSunter([(name, (0.5,), "") for name in "abcd"], related=[]).fit(
        pd.DataFrame(agrees * 1.0, columns=list("abcd"))
    )
    # The thesis's example of a weekday.
    np.testing.assert_allclose(model.weights_[0], np.log([0.04 / (6 / 7), 0.96 * 7]), atol=0.35)
    missing = pd.DataFrame(np.nan, [0], list("abcd"))
    assert model.chances(missing) == pytest.approx(0.05, abs=0.01)


def test_the_default_weights_tell_namesakes_apart_by_distance():
    features = pd.DataFrame({"name_bigram_cosine": 1.0, "distance": [20.0, 90_000] * 50})
    near, far = FellegiSunter().fit(features, np.array([1, 0] * 50)).chances(features[:2])
    assert near > 0.9 and far < 0.1


def test_agreeing_on_a_rare_value_weighs_more():
    features = pd.DataFrame({"same": [1.0, 1, 0, 0] * 20, "bits": [4.0, 10, 0, 0] * 20})
    model = FellegiSunter([("same", (0.5,), "bits")], related=[]).fit(features, features["same"])
    common, rare = model.log_odds(features[:2])
    assert rare - common == pytest.approx(6 * np.log(2), abs=0.5)


@needs_xgboost
def test_rewritten_trees_predict_as_xgboost_does():
    import xgboost

    trees, (features, labels, _) = XGBoostTrees(30), TRAINING
    own = trees.train(features, labels).predict(xgboost.DMatrix(features.to_numpy()))
    np.testing.assert_allclose(trees.fit(features, labels).predict_proba(features)[:, 1], own, atol=1e-5)


@needs_xgboost
def test_the_thresholds_predictions_are_out_of_fold():
    random = np.random.default_rng(0)
    noise, labels = pd.DataFrame(random.random((900, 3)), columns=list("abc")), random.integers(2, size=900)
    bagging = ThresholdBagging(features=1)
    for library, opinions in bagging.fit_below(noise, labels).items():
        if library != "features":
            assert roc_auc_score(labels, opinions.mean(axis=1)) < 0.57
            assert roc_auc_score(labels, bagging.parts(noise)[library].mean(axis=1)) > 0.65


@needs_networks
@pytest.mark.parametrize("name", ["l2", "l5"])
def test_a_small_network_learns(name):
    assert np.mean(top_model(name).fit(*TRAINING).predict(FEATURES) == LABELS) > 0.92
