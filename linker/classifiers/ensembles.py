"""The thesis's ensembles: two votes and two stacks."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from linker.classifiers.base import PairClassifier
from linker.classifiers.folds import Folded, Scores, as_features, fit_copy
from linker.classifiers.registry import GATE, MEMBERS, make_classifier
from records.lists import Array

_FOLDS = 5


class Bootstrapped(PairClassifier):
    """Trains on as many pairs as there are, drawn with replacement."""

    def __init__(self, member: Any, seed: Sequence[int]) -> None:
        self.member = member
        self.seed = seed

    def fit(self, features: pd.DataFrame, labels: Array, groups: Array) -> Self:
        rows = np.random.default_rng(self.seed).integers(len(labels), size=len(labels))
        rows[:2] = labels.argmin(), labels.argmax()  # A tiny sample must not lose a class.
        self.member_ = fit_copy(self.member, features.iloc[rows], labels[rows], groups[rows])
        return self

    def chances(self, features: pd.DataFrame) -> Array:
        return self.member_.predict_proba(features)[:, 1]


class _Ensemble(PairClassifier):
    """`members` are names, and may repeat. `member_params` holds the parameters of each name."""

    def __init__(
        self,
        members: Sequence[str] = MEMBERS,
        member_params: Mapping[str, Mapping[str, Any]] | None = None,
        random_state: int = 0,
    ) -> None:
        self.members = members
        self.member_params = member_params
        self.random_state = random_state

    def fit(self, features: pd.DataFrame, labels: Array, groups: Array | None = None) -> Self:
        groups = np.arange(len(labels)) if groups is None else np.asarray(groups)
        return self.fit_on(Folded(features, labels, groups, np.unique(groups, return_inverse=True)[1] % _FOLDS))

    def fit_on(self, data: Folded) -> Self:
        raise NotImplementedError

    def _member(self, name: str, repeat: int = 0) -> Any:
        member = make_classifier(name, {"random_state": self.random_state, **(self.member_params or {}).get(name, {})})
        return member.set_params(random_state=member.random_state + repeat)

    def _members(self) -> list[Any]:
        """A seed depends on the repeat and not on the position, so ensembles with a member in common share its fits."""
        return [self._member(name, self.members[:at].count(name)) for at, name in enumerate(self.members)]


class _Vote(_Ensemble):
    def scores_on(self, data: Folded) -> Scores:
        scores = [data.scores(voter) for voter in self._voters()]
        return Scores(self._count(np.array([each.chances for each in scores])), sum(each.seconds for each in scores))

    def fit_on(self, data: Folded) -> Self:
        self.voters_ = [each.member_ for each in data.fitted(self._voters())]
        return self

    def chances(self, features: pd.DataFrame) -> Array:
        return self._count(np.array(_opinions(self.voters_, features)))

    def _voters(self) -> list[Bootstrapped]:
        named = zip(self.members, self._members(), strict=True)
        return [Bootstrapped(member, [member.random_state, *name.encode()]) for name, member in named]

    def _count(self, chances: Array) -> Array:
        raise NotImplementedError


class HardVote(_Vote):
    def _count(self, chances: Array) -> Array:
        """The share of the votes, with a little doubt left when they are unanimous."""
        return ((chances > 0.5).sum(axis=0) + 0.1) / (len(chances) + 0.2)


class SoftVote(_Vote):
    def _count(self, chances: Array) -> Array:
        return chances.mean(axis=0)


class _Stack(_Ensemble):
    """Layers of members under a single-layer perceptron. Each learns from the out-of-fold scores of the one below."""

    depth: ClassVar[int]

    def scores_on(self, data: Folded) -> Scores:
        seconds = 0.0
        for _ in range(self.depth):
            seconds += sum(data.scores(member).seconds for member in self._members())
            data = data.above(self._members())
        top = data.scores(self._member(GATE))
        return Scores(top.chances, seconds + top.seconds)

    def fit_on(self, data: Folded) -> Self:
        self.layers_ = []
        for _ in range(self.depth):
            self.layers_.append(data.fitted(self._members()))
            data = data.above(self._members())
        (self.gate_,) = data.fitted([self._member(GATE)])
        return self

    def chances(self, features: pd.DataFrame) -> Array:
        for layer in self.layers_:
            features = as_features(_opinions(layer, features))
        return self.gate_.chances(features)


class Gated(_Stack):
    depth = 1


class Stacked(_Stack):
    depth = 2


def _opinions(members: list[Any], features: pd.DataFrame) -> list[Array]:
    return [member.predict_proba(features)[:, 1] for member in members]
