"""A model together with what it was made from, so that one that no longer fits is never used."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from linker.classifiers.registry import DEFAULT
from linker.features.compare import FEATURES
from linker.model import Model
from linker.promise import Trials
from records.catalogs import Entity
from runtime.errors import CatalinkError
from store.database import Store
from store.model_files import model_path, read_model, write_model

_LIBRARIES = ("catalink", "scikit-learn", "lightgbm")
_TRUSTED_TYPES = [
    "collections.OrderedDict",
    "lightgbm.basic.Booster",
    "linker.classifiers.boosted.BoostedTrees",
]


@dataclass(frozen=True)
class StoredModel:
    model: Model
    tokens: list[str]  # of the imports that it was trained on
    candidates: int


def save_model(store: Store, entity: Entity, classifier: str, stored: StoredModel) -> None:
    model = stored.model
    contents = {
        **vars(stored),
        "model": {**vars(model), "trials": vars(model.trials)},
        "made_with": _made_with(),
    }
    write_model(model_path(store, entity, classifier), contents)


def load_model(store: Store, entity: Entity, classifier: str) -> StoredModel:
    path = model_path(store, entity, classifier)
    command = f"`linker train {entity}{'' if classifier == DEFAULT else f' --classifier {classifier}'}`"
    if not path.exists():
        raise CatalinkError(f"no {classifier} model is trained for {entity}; run {command} first")
    contents = read_model(path, _TRUSTED_TYPES, f"run {command} again")
    made_with = contents.pop("made_with", {})
    if changed := [name for name, value in _made_with().items() if made_with.get(name) != value]:
        raise CatalinkError(f"the model was made with other versions of {', '.join(changed)}; run {command} again")
    model = contents.pop("model")
    return StoredModel(Model(**{**model, "trials": Trials(**model["trials"])}), **contents)


def _made_with() -> dict[str, Any]:
    return {"the features": list(FEATURES), **{library: version(library) for library in _LIBRARIES}}
