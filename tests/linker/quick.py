"""Every classifier, with parameters that make it quick."""

import pytest

from linker.classifiers.choice import choose_one
from linker.classifiers.registry import ENSEMBLES, KINDS, NETWORKS, has_networks

needs_networks = pytest.mark.skipif(not has_networks(), reason="the extra `networks` is not installed")

EVERY_CLASSIFIER = [
    pytest.param(name, marks=[needs_networks] if name in NETWORKS + ENSEMBLES else []) for name in KINDS
]
QUICK = {"lightgbm": "n_estimators=40", "rf": "n_estimators=10", "slp": "epochs=150", "mlp": "epochs=15"}


def quick(name):
    parts = choose_one(name).parts
    return choose_one(name, [f"{part}.{param}" for part, param in QUICK.items() if part in parts])
