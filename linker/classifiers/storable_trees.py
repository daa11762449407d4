"""The default classifier as it is stored. LightGBM follows a model's indexes unchecked, so they are checked here."""

import re
from typing import Any

import numpy as np

from linker.classifiers.boosted import BoostedTrees
from records.lists import Array

_HEADER = re.compile(
    r"tree\nversion=v\d\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0\nmax_feature_idx=(\d{1,4})\n"
    r"objective=binary sigmoid:1\nfeature_names=[\w ]+\n(?:monotone_constraints=[-01 ]+\n)?feature_infos=[ -~]+\n"
)
_NUMBERS = r"(?:-?(?:\d+(?:\.\d+)?(?:e[-+]\d+)?|inf) ?)*+"
_TREE = re.compile(rf"Tree=\d+\n((?:[a-z_]+={_NUMBERS}\n)+)")
_OF_SPLITS = ["split_feature", "threshold", "decision_type", "left_child", "right_child"]
_OF_CATEGORIES = ["cat_boundaries", "cat_threshold"]


class StorableTrees(BoostedTrees):
    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {"booster_": self.booster_.model_to_string()} if "booster_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        import lightgbm

        if "booster_" in state:
            state = state | {"booster_": lightgbm.Booster(model_str=_checked(state["booster_"]))}
        super().__setstate__(state)


def _checked(text: str) -> str:
    """The model written anew from what prediction needs, and from nothing else."""
    if not (header := _HEADER.match(text)) or not (trees := _TREE.findall(text)):
        raise ValueError("the boosted trees are not in LightGBM's format")
    blocks = [f"Tree={number}\n{_checked_tree(tree, int(header[1]))}\n\n" for number, tree in enumerate(trees)]
    return f"{header[0]}\n{''.join(blocks)}end of trees\n\npandas_categorical:null\n"


def _checked_tree(text: str, last_feature: int) -> str:
    written = dict(line.split("=") for line in text.splitlines())
    names = ["num_leaves", "num_cat", "leaf_value", *_OF_SPLITS, *(_OF_CATEGORIES if int(written["num_cat"]) else [])]
    tree = {
        name: np.array(written[name].split(), float if name in ("leaf_value", "threshold") else int) for name in names
    }
    if not _is_sound(tree, last_feature):
        raise ValueError("a boosted tree points outside itself")
    return "".join(f"{name}={' '.join(map(repr, values.tolist()))}\n" for name, values in tree.items())


def _is_sound(tree: dict[str, Array], last_feature: int) -> bool:
    leaves, categories = tree["num_leaves"].item(), tree["num_cat"].item()
    if len(tree["leaf_value"]) != leaves or any(len(tree[name]) != leaves - 1 for name in _OF_SPLITS):
        return False
    # A negative child is a leaf; any other comes after its parent, so there is no cycle.
    children = np.array([tree["left_child"], tree["right_child"]])
    bounds, tested_sets = tree.get("cat_boundaries", np.zeros(1)), tree["threshold"][tree["decision_type"] % 2 == 1]
    checks = [
        np.isfinite(tree["leaf_value"]),
        (tree["split_feature"] >= 0) & (tree["split_feature"] <= last_feature),
        np.where(children < 0, ~children < leaves, (children > np.arange(leaves - 1)) & (children < leaves - 1)),
        (tested_sets >= 0) & (tested_sets < categories),
        len(bounds) == categories + 1,
        (bounds >= 0) & (bounds <= len(tree.get("cat_threshold", ()))),
    ]
    return all(np.all(check) for check in checks)
