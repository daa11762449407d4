"""A model together with what it was made from, so that one that no longer fits is never used."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from linker.blocking.candidates import Candidates
from linker.classifiers.choice import Choice, as_typed, choose_one
from linker.classifiers.registry import DEFAULT, KINDS
from linker.deciding.decision import decide
from linker.deciding.promise import Trials
from linker.features.compare import FEATURES
from linker.learning.model import Model
from linker.options import Options
from linker.pairing.job import Backlinks
from linker.pairing.pairs import Pairs
from records.catalogs import Entity
from records.lists import Array
from runtime.errors import CatalinkError
from store.collections import imports_of
from store.database import Store
from store.model_files import loading, model_path, read_model, write_model

_MOST_CANDIDATES = 1000
# A stored model holds objects of these, so it is used only with the same versions.
_BINDING_LIBRARIES = ("catalink", "scikit-learn", "lightgbm")
_TRUSTED_TYPES = [
    *(f"linker.classifiers.{kind.location.replace(':', '.')}" for kind in KINDS.values()),
    "linker.classifiers.encoding.Encoder",
    "linker.classifiers.small_networks.SmallNetwork",
    "linker.classifiers.xgboost_trees.XGBoostTrees",
    "sklearn.linear_model._logistic.LogisticRegression",
    "sklearn.naive_bayes.BernoulliNB",
]


@dataclass(frozen=True)
class StoredModel:
    model: Model
    params: dict[str, Any]  # those given or tuned; the others have their defaults
    tokens: list[str]  # of the `Inputs` that it was trained on
    candidates: int
    typical: Array  # the features of some pairs, which `linker explain` holds a pair against
    data: dict[str, Any]  # what it was trained on, for people to read
    libraries: dict[str, str]

    def choice(self, name: str) -> Choice:
        """The parameters come from a file, so they pass the same checks as typed ones."""
        return choose_one(name, [f"{key}={as_typed(value)}" for key, value in self.params.items()])


def library_versions(choice: Choice) -> dict[str, str]:
    versions = {name: version(name) for name in (*_BINDING_LIBRARIES, "numpy", "skops")}
    if choice.needs_networks:
        from linker.classifiers.tensorflow_import import keras, tf

        versions |= {"keras": keras.__version__, "tensorflow": tf.__version__}
    return versions


def save_model(store: Store, entity: Entity, classifier: str, stored: StoredModel) -> None:
    model = {**vars(stored.model), "trials": vars(stored.model.trials)}
    write_model(model_path(store, entity, classifier), {**vars(stored), "model": model, "features": list(FEATURES)})


def load_model(store: Store, entity: Entity, classifier: str) -> StoredModel:
    path = model_path(store, entity, classifier)
    command = f"`linker train {entity}{'' if classifier == DEFAULT else f' --classifier {classifier}'}`"
    if not path.exists():
        imports_of(store, entity.collection)  # Importing comes before training, and so does its error.
        raise CatalinkError(f"no {classifier} model is trained for {entity}; run {command} first")
    with loading(path, f"run {command} again"):
        contents = read_model(path, _TRUSTED_TYPES)
        if contents.pop("features") != list(FEATURES):
            raise CatalinkError(f"the model was trained on other features than today's; run {command} again")
        if changed := [name for name in _BINDING_LIBRARIES if contents["libraries"][name] != version(name)]:
            raise CatalinkError(f"the model was made with other versions of {', '.join(changed)}; run {command} again")
        model = contents.pop("model")
        stored = StoredModel(Model(**{**model, "trials": Trials(**model["trials"])}), **contents)
        _try_out(stored)
    return stored


def _try_out(stored: StoredModel) -> None:
    """Scores and decides once, so that a file with the right types and the wrong contents fails now."""
    for name, kind in {"params": dict, "tokens": list, "candidates": int, "data": dict, "libraries": dict}.items():
        if type(getattr(stored, name)) is not kind:
            raise TypeError(f"its {name} are not of the right type")
    features = pd.DataFrame(stored.typical, columns=list(FEATURES))
    each = np.arange(len(features))
    pairs = Pairs(Candidates(each, each), pa.repeat("", len(each)), features)
    nowhere = Backlinks(Candidates(each[:0], each[:0]), each[:0])
    rows = decide(stored.model, pairs, stored.model.pair_log_odds(features), each, nowhere, Options()).rows
    if not len(rows) or not rows["score"].between(0, 1).all() or not 1 <= stored.candidates <= _MOST_CANDIDATES:
        raise ValueError("it holds numbers that are out of range")
