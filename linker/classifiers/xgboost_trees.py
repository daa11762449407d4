"""XGBoost's trees. Once trained they are rewritten as LightGBM's, which a stored model is checked as and run by."""

import json
from typing import Any, Self

import numpy as np
import pandas as pd

from linker.classifiers.registry import require_xgboost
from linker.classifiers.storable_trees import StorableTrees
from records.lists import Array

# The bits of LightGBM's `decision_type`.
_MISSING_GOES_LEFT, _MISSING_IS_NAN = 2, 8


class XGBoostTrees(StorableTrees):
    def fit(self, features: pd.DataFrame, labels: Array) -> Self:
        import lightgbm

        self.booster_ = lightgbm.Booster(model_str=_as_lightgbm(self.train(features, labels), features.shape[1]))
        self.classes_ = np.array([0, 1])
        return self

    def train(self, features: pd.DataFrame, labels: Array) -> Any:
        require_xgboost()
        import xgboost

        settings = {
            "objective": "binary:logistic",
            "base_score": 0.5,  # which adds nothing to the trees' log-odds
            "eta": self.learning_rate,
            "max_depth": int(np.ceil(np.log2(self.num_leaves))),
            "colsample_bytree": self.colsample_bytree,
            "lambda": self.reg_lambda,
            "max_bin": 63,
            "seed": self.random_state,
            "nthread": 1,
        }
        pairs = xgboost.DMatrix(features.to_numpy(np.float32), labels, nthread=1)
        return xgboost.train(settings, pairs, self.n_estimators)


def _as_lightgbm(booster: Any, width: int) -> str:
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    header = (
        f"tree\nversion=v4\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0\nmax_feature_idx={width - 1}\n"
        f"objective=binary sigmoid:1\nfeature_names={' '.join(f'f{at}' for at in range(width))}\n"
        f"feature_infos={' '.join(['none'] * width)}\n\n"
    )
    blocks = [f"Tree={number}\n{_tree(tree)}\n\n" for number, tree in enumerate(trees)]
    return f"{header}{''.join(blocks)}end of trees\n\npandas_categorical:null\n"


def _tree(tree: dict[str, Any]) -> str:
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    values, splits = np.array(tree["split_conditions"], np.float32), left >= 0
    # Splits and leaves are numbered apart, and the leaves from -1 down.
    number = np.where(splits, np.cumsum(splits) - 1, -np.cumsum(~splits, dtype=np.int64))
    lines = {
        "num_leaves": np.array([(~splits).sum()]),
        "num_cat": np.array([0]),
        "leaf_value": values[~splits],
        "split_feature": np.array(tree["split_indices"])[splits],
        # XGBoost goes left under its threshold, and LightGBM at it too.
        "threshold": np.nextafter(values[splits].astype(np.float64), -np.inf),
        "decision_type": _MISSING_IS_NAN + _MISSING_GOES_LEFT * np.array(tree["default_left"])[splits],
        "left_child": number[left[splits]],
        "right_child": number[right[splits]],
    }
    return "".join(f"{name}={' '.join(map(repr, line.tolist()))}\n" for name, line in lines.items())
