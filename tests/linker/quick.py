"""Every classifier, with parameters that make it quick."""

from importlib.util import find_spec

import pytest

from linker.classifiers.choice import choose_one
from linker.classifiers.registry import BAGGING, ENSEMBLES, KINDS, NETWORKS, has_networks

needs_networks = pytest.mark.skipif(not has_networks(), reason="the extra `networks` is not installed")
needs_xgboost = pytest.mark.skipif(not find_spec("xgboost"), reason="the extra `xgboost` is not installed")
_MARKS = dict.fromkeys(NETWORKS + ENSEMBLES, needs_networks) | {BAGGING: needs_xgboost}

EVERY_CLASSIFIER = [pytest.param(name, marks=_MARKS.get(name, ())) for name in KINDS]
QUICK = {
    "lightgbm": "n_estimators=40",
    "rf": "n_estimators=10",
    "slp": "epochs=150",
    "mlp": "epochs=15",
    "tb": "features=1",
}


def quick(name):
    parts = choose_one(name).parts
    return choose_one(name, [f"{part}.{param}" for part, param in QUICK.items() if part in parts])
