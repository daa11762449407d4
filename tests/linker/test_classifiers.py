"""One conformance suite for every classifier, then what is particular to each."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from linker.classifiers.base import PairClassifier
from linker.classifiers.encoding import Encoder
from linker.classifiers.ensembles import Bootstrapped
from linker.classifiers.folds import Folded, as_features, fit_copy
from linker.classifiers.linear import Logistic
from linker.classifiers.networks import ACTIVATIONS
from linker.classifiers.registry import make_classifier
from linker.classifiers.sampling import telling_rows
from tests.linker.quick import EVERY_CLASSIFIER, needs_networks, quick


def made_up_pairs(count, seed):
    random = np.random.default_rng(seed)
    labels = (random.random(count) < 0.3).astype(np.int8)
    gap = np.where(labels, 0, random.integers(0, 60, count))
    columns = {
        "name_bigram_cosine": random.normal(0.45 + 0.45 * labels, 0.1),
        "born_gap": np.where(random.random(count) < 0.3, np.nan, gap),
        "record_type": random.choice([700_001, 12, np.nan], count),
        "url_exact": np.nan,
        "same_kind": 1,
    }
    return pd.DataFrame(columns, dtype=np.float32), labels, np.arange(count) // 4


TRAINING, (FEATURES, LABELS, _) = made_up_pairs(600, 0), made_up_pairs(300, 1)


@cache
def trained(name):
    return fit_copy(quick(name).make(), *TRAINING)


@pytest.mark.parametrize("name", EVERY_CLASSIFIER)
class TestConformance:
    def test_is_a_scikit_learn_classifier(self, name):
        classifier = make_classifier(name)
        assert is_classifier(classifier)
        assert clone(classifier).get_params() == classifier.get_params() == vars(classifier)
        assert trained(name).get_params() == quick(name).make().get_params()
        assert list(trained(name).classes_) == [0, 1]

    def test_the_second_column_is_the_chance_of_a_match(self, name):
        chances = trained(name).predict_proba(FEATURES)
        assert chances.shape == (len(LABELS), 2) and chances.min() >= 0
        np.testing.assert_allclose(chances.sum(axis=1), 1)
        assert roc_auc_score(LABELS, chances[:, 1]) > 0.97
        assert np.mean(trained(name).predict(FEATURES) == LABELS) > 0.92

    def test_training_repeats(self, name):
        again = fit_copy(quick(name).make(), *TRAINING)
        np.testing.assert_array_equal(again.predict_proba(FEATURES), trained(name).predict_proba(FEATURES))

    def test_a_pair_is_scored_alone(self, name):
        alone = trained(name).predict_proba(FEATURES[7:8])
        np.testing.assert_allclose(alone, trained(name).predict_proba(FEATURES)[7:8], atol=1e-4)

    def test_values_that_training_never_met_get_a_score(self, name):
        strange = pd.DataFrame([[np.nan] * 5, [1e9] * 5, [-1e9] * 5], columns=FEATURES.columns, dtype=np.float32)
        assert np.isfinite(trained(name).predict_proba(strange)).all()


@pytest.mark.parametrize(
    ("name", "defaults"),
    [
        ("nb", {"alpha": 0.0001, "binarize": 0.2}),
        ("lr", {"C": 1, "class_weight": None, "max_iter": 100, "solver": "liblinear", "tol": 0.001}),
        ("lsvm", {"C": 1, "dual": True, "max_iter": 1000, "tol": 0.001}),
        ("rf", {"bootstrap": True, "criterion": "entropy", "max_features": None, "n_estimators": 500}),
        ("slp", {"batch_size": 256, "epochs": 1000, "optimizer": "nadam"}),
        (
            "mlp",
            {"batch_size": 512, "hidden_activation": "selu", "hidden_layer_dims": (128, 32), "optimizer": "adadelta"},
        ),
        ("sc", {"members": ("nb", "lr", "rf", "slp", "mlp")}),
    ],
)
def test_the_defaults_are_the_best_of_the_thesis(name, defaults):
    assert defaults.items() <= make_classifier(name).get_params().items()


def test_missing_is_not_zero_and_a_type_is_no_number():
    features = pd.DataFrame({"gap": [0, 4, np.nan, 0, 0], "record_type": [5, 5, 5, 6, 900_000], "same": 1.0})
    encoded = Encoder().fit(features).transform(features)
    assert len(np.unique(encoded, axis=0)) == 5
    assert np.linalg.norm(encoded[0] - encoded[3]) == np.linalg.norm(encoded[0] - encoded[4])


def test_a_stack_sees_how_much_surer_one_sure_score_is_than_another():
    features = as_features([expit(np.array([0, 4, 8, 12]))])
    steps = np.diff(Encoder().fit(features).transform(features)[:, 0])
    np.testing.assert_allclose(steps, steps[0], rtol=1e-4)


def test_the_sample_keeps_the_pairs_near_the_boundary():
    random = np.random.default_rng(0)
    position = random.uniform(-10, 2, 20_000)
    labels = (position + random.normal(0, 0.3, len(position)) > 0).astype(int)
    kept = np.isin(np.arange(len(labels)), telling_rows(position[:, None], labels, 3000, random))
    assert kept[np.abs(position) < 0.2].mean() > 0.7
    assert 0 < kept[position < -5].mean() < 0.05


def test_the_forest_as_arrays_votes_like_scikit_learn():
    forest = trained("rf")
    encode = forest.encoder_.transform
    theirs = RandomForestClassifier(10, criterion="entropy", max_features=None, random_state=0)
    votes = 10 * theirs.fit(encode(TRAINING[0]), TRAINING[1]).predict_proba(encode(FEATURES))[:, 1]
    np.testing.assert_allclose(forest.chances(FEATURES), (votes + 0.5) / 11)


@needs_networks
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_are_those_of_keras(name):
    from linker.classifiers.tensorflow_import import keras

    values = np.linspace(-5, 5, 41, dtype=np.float32)
    np.testing.assert_allclose(ACTIVATIONS[name](values), keras.activations.get(name)(values).numpy(), atol=1e-5)


@needs_networks
def test_a_network_stops_when_held_out_pairs_gain_no_more():
    noise = np.random.default_rng(0).permutation(TRAINING[1])
    assert 5 < make_classifier("mlp", {"patience": 5}).fit(TRAINING[0], noise).epochs_ < 100


class Memory(PairClassifier):
    """Scores 1 for a pair of an item that it was trained on."""

    def fit(self, features, labels, groups):
        self.seen_ = groups
        return self

    def chances(self, features):
        return np.isin(TRAINING[2][features.index], self.seen_) * 1.0


def test_a_layer_learns_only_from_scores_of_unseen_items():
    data = Folded(*TRAINING, TRAINING[2] % 3)
    assert data.fitted([Memory()])[0].chances(TRAINING[0]).all()
    assert (data.above([Memory()]).features < -10).all(axis=None)


def test_a_bootstrap_sample_holds_about_two_thirds_of_the_pairs():
    rows = Bootstrapped(Memory(), [0]).fit(TRAINING[0], TRAINING[1], np.arange(600)).member_.seen_
    assert len(rows) == 600 and len(set(rows)) / 600 == pytest.approx(0.632, abs=0.04)


def test_votes_are_the_majority_and_the_mean_of_members_that_may_repeat():
    params = {"members": ("lr", "lr", "lightgbm"), "member_params": {"lr": {"C": 0.1}}}
    hard, soft = (make_classifier(name, params).fit(*TRAINING) for name in ("vh", "vs"))
    opinions = np.array([voter.predict_proba(FEATURES)[:, 1] for voter in soft.voters_])
    assert soft.voters_[1].C == 0.1 and not np.allclose(opinions[0], opinions[1])
    np.testing.assert_allclose(soft.chances(FEATURES), opinions.mean(axis=0))
    np.testing.assert_array_equal(hard.predict(FEATURES), (opinions > 0.5).sum(axis=0) >= 2)


@needs_networks
def test_ensembles_share_the_fits_of_their_members(monkeypatch):
    widths, learn = [], Logistic._learn
    monkeypatch.setattr(Logistic, "_learn", lambda self, *data: (widths.append(data[0].shape[1]), learn(self, *data)))
    data, params = (
        Folded(*TRAINING, TRAINING[2] % 3),
        {"members": ("lr", "nb"), "member_params": {"slp": {"epochs": 5}}},
    )
    for classifier in [make_classifier("lr"), *(make_classifier(name, params) for name in ("vh", "vs", "gc", "sc"))]:
        data.scores(classifier)
    # For each fold: once plain, once on a bootstrap sample, and once on the two scores of the layer below.
    assert len(widths) == 9 and widths.count(2) == 3
