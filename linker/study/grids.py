"""The values that tuning tries. Those of the thesis's classifiers are its own grids."""

from collections.abc import Sequence
from typing import Any

from linker.classifiers.registry import DEFAULT

_PENALTIES = (0.01, 0.1, 1.0, 10.0, 100.0)
_TOLERANCES = (0.001, 0.0001, 0.00001)

GRIDS: dict[str, dict[str, Sequence[Any]]] = {
    DEFAULT: {
        "num_leaves": (6, 12, 24, 48),
        "n_estimators": (100, 200, 400),
        "colsample_bytree": (0.2, 0.4, 0.8),
        "reg_lambda": (1.0, 5.0, 20.0),
    },
    "em": {"iterations": (1, 5, 20)},
    "tb": {"join": ("e2", "e3", "e4", "e5", "e6", "e7"), "top": ("lightgbm", "xgboost")},
    "nb": {"binarize": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9), "alpha": (0.0001, 0.001, 0.01, 0.1, 1.0)},
    "lr": {
        "C": _PENALTIES,
        "class_weight": (None, "balanced"),
        "solver": ("liblinear", "lbfgs", "sag", "saga"),
        "max_iter": (100, 200),
        "tol": _TOLERANCES,
    },
    "lsvm": {"C": _PENALTIES, "dual": (True, False), "max_iter": (1000, 2000), "tol": _TOLERANCES},
    "svm": {"C": _PENALTIES, "gamma": (0.1, 0.3, 1.0, 3.0)},
    "rf": {
        "max_features": (None, "sqrt", "log2"),
        "criterion": ("entropy", "gini"),
        "bootstrap": (True, False),
        "n_estimators": (100, 200, 350, 500),
    },
    "slp": {
        "optimizer": ("nadam", "adadelta", "rmsprop", "adam"),
        "batch_size": (256, 512, 1024, 2048),
        "epochs": (100, 1000, 2000, 3000),
    },
    "mlp": {
        "hidden_activation": ("selu", "tanh", "relu"),
        "optimizer": ("adadelta", "nadam", "adam"),
        "hidden_layer_dims": ((128, 32), (128, 32, 32), (256, 128, 32)),
        "epochs": (1000, 2000),
    },
}
