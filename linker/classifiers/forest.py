"""The random forest."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree._tree import NODE_DTYPE, Tree

from linker.classifiers.base import SampleLearner
from records import lists
from records.lists import Array
from runtime.parallel import worker_count

_LEAF = -1


class Forest(SampleLearner):
    """Kept as plain arrays: scikit-learn follows a tree's indexes unchecked, so a file must not supply trees."""

    def __init__(
        self,
        n_estimators: int = 500,
        criterion: str = "entropy",
        max_features: str | float | None = None,
        bootstrap: bool = True,
        sample: float = 0.125,
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.sample = sample
        self.random_state = random_state

    def _learn(self, encoded: Array, labels: Array, groups: Array) -> None:
        forest = RandomForestClassifier(**self._settings(), n_jobs=worker_count()).fit(encoded, labels)
        trees = [each.tree_ for each in forest.estimators_]
        self.sizes_ = np.array([tree.node_count for tree in trees])
        self.left_, self.right_, self.feature_, self.threshold_ = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold")
        )
        self.match_ = np.concatenate([tree.value[:, 0, 1] for tree in trees])

    def _chances(self, encoded: Array) -> Array:
        nodes, votes = self._checked_nodes(encoded.shape[1]), np.zeros(len(encoded))
        for start, size in zip(lists.offsets_of(self.sizes_), self.sizes_, strict=False):
            votes += self.match_[start + _tree(nodes[start : start + size], encoded.shape[1]).apply(encoded)]
        # Half a vote each way: that all trees agree is no certainty.
        return (votes + 0.5) / (len(self.sizes_) + 1)

    def _checked_nodes(self, width: int) -> Array:
        if self.sizes_.min() < 1 or self.sizes_.max() > len(self.left_) or self.sizes_.sum() != len(self.left_):
            raise ValueError("the forest's sizes do not add up")
        nodes = np.zeros(len(self.left_), NODE_DTYPE)
        nodes["left_child"], nodes["right_child"] = self.left_, self.right_
        nodes["feature"], nodes["threshold"] = self.feature_, self.threshold_
        position, size = lists.ranks_of(self.sizes_), np.repeat(self.sizes_, self.sizes_)
        sound = (nodes["feature"] >= 0) & (nodes["feature"] < width)
        for child in (nodes["left_child"], nodes["right_child"]):
            sound &= (child > position) & (child < size)
        if not np.all(sound | (nodes["left_child"] == _LEAF)):
            raise ValueError("a tree of the forest points outside itself")
        return nodes


def _tree(nodes: Array, width: int) -> Any:
    tree = Tree(width, np.array([1], np.intp), 1)
    tree.__setstate__(
        {"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": np.zeros((len(nodes), 1, 1))}
    )
    return tree
