"""The classifiers by name."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from runtime.errors import CatalinkError

DEFAULT = "lightgbm"
UNSUPERVISED, BAGGING = ONLY_BY_NAME = ("em", "tb")  # `all` leaves these out
ALL = "all"
MEMBERS = ("nb", "lr", "rf", "slp", "mlp")  # of the thesis's ensembles
GATE = "slp"  # on top of each stack
NETWORKS, VOTES, STACKS = ("slp", "mlp"), ("vh", "vs"), ("gc", "sc")
ENSEMBLES = VOTES + STACKS
NETWORKS_MISSING = "the networks need Keras and TensorFlow: run `pip install 'catalink[networks]'`"


@dataclass(frozen=True)
class Kind:
    title: str
    location: str
    aliases: tuple[str, ...] = ()  # soweego's, mostly


KINDS = {
    DEFAULT: Kind("boosted trees", "storable_trees:StorableTrees", ("default", "lgbm")),
    "nb": Kind("naive Bayes", "bayes:NaiveBayes", ("naive_bayes",)),
    "lr": Kind("logistic regression", "linear:Logistic", ("logistic_regression",)),
    "lsvm": Kind("linear SVM", "linear:LinearMachine", ("linear_support_vector_machines",)),
    "svm": Kind("SVM, radial kernel", "kernel:KernelMachine", ("support_vector_machines",)),
    "rf": Kind("random forest", "forest:Forest", ("random_forest",)),
    "slp": Kind("single-layer perceptron", "networks:SingleLayer", ("single_layer_perceptron",)),
    "mlp": Kind("multi-layer perceptron", "networks:MultiLayer", ("multi_layer_perceptron",)),
    "vh": Kind("hard vote", "ensembles:HardVote", ("hard_voting_classifier",)),
    "vs": Kind("soft vote", "ensembles:SoftVote", ("vc", "voting_classifier", "soft_voting_classifier")),
    "gc": Kind("gated stack", "ensembles:Gated", ("gated_classifier",)),
    "sc": Kind("three-layer stack", "ensembles:Stacked", ("stacked_classifier",)),
    UNSUPERVISED: Kind("Fellegi-Sunter weights", "fellegi_sunter:FellegiSunter", ("fellegi_sunter",)),
    BAGGING: Kind("threshold bagging", "bagging:ThresholdBagging", ("bagging", "threshold_bagging")),
}
_NAMES = {alias: name for name, kind in KINDS.items() for alias in (name, *kind.aliases)}


def canonical_name(name: str) -> str:
    if found := _NAMES.get(name.strip().lower().replace("-", "_")):
        return found
    raise CatalinkError(f"unknown classifier {name!r}; choose from {', '.join(KINDS)}")


def make_classifier(name: str, params: Mapping[str, Any] | None = None) -> Any:
    """An unfitted estimator. Its module loads only now, since some are slow to import."""
    return pkgutil.resolve_name(f"linker.classifiers.{KINDS[canonical_name(name)].location}")(**params or {})


def has_networks() -> bool:
    return bool(find_spec("keras") and find_spec("tensorflow"))


def require_networks() -> None:
    if not has_networks():
        raise CatalinkError(NETWORKS_MISSING)


def require_xgboost() -> None:
    if not find_spec("xgboost"):
        raise CatalinkError("threshold bagging needs XGBoost: run `pip install 'catalink[xgboost]'`")
