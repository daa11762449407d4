"""Which pair of rows to ask about next: the one that a small model, refitted after each answer, doubts most."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from linker.blocking.candidates import Candidates
from linker.classifiers.encoding import Encoder
from linker.tables.labels import Labels
from linker.tables.scoring import Task, lesson_of, weighed_pairs
from records.lists import Array

MOST_PAIRS = 50_000  # that can be asked about, besides the labelled ones

# Before there are answers, the unlabelled weights teach: this many pairs of each kind, together worth a few labels.
_GUESSES, _WORTH_OF_GUESSES = 200, 5.0
_FIRMNESS = 0.1  # scikit-learn's C


class Questions:
    def __init__(self, task: Task, labels: Labels, among: Candidates | None = None) -> None:
        """The questions are the pairs `among`, or else those that blocking finds."""
        weighed = weighed_pairs(task, labels, among or Labels.none().pairs, ())
        kept = ~np.isnan(weighed.labels)
        if among:
            kept |= np.isin(weighed.pairs.codes(), among.codes())
        else:
            kept[np.argsort(np.abs(weighed.log_odds))[:MOST_PAIRS]] = True
        self._task, self.pairs = task, weighed.pairs.where(kept)
        self._first_chances = weighed.chances[kept]
        self._features = lesson_of(task, weighed, kept).features
        self._encoder = Encoder().fit(self._features)
        self._encoded = self._encoder.transform(self._features)
        self._guessed, self._guesses = _guesses(self._first_chances)
        self._model: LogisticRegression | None = None
        self.learn(labels)

    def learn(self, labels: Labels) -> None:
        """`labels` are all that are known now."""
        known = labels.of(self.pairs)
        answered, guessed = np.flatnonzero(~np.isnan(known)), np.isnan(known[self._guessed])
        taught = np.append(known[answered], self._guesses[guessed])
        self._model, self.chances = None, self._first_chances
        if len(np.unique(taught)) == 2:
            weights = np.append(np.ones(len(answered)), np.full(guessed.sum(), _WORTH_OF_GUESSES / _GUESSES))
            rows = np.append(answered, self._guessed[guessed])
            self._model = LogisticRegression(C=_FIRMNESS, solver="liblinear", intercept_scaling=10, random_state=0)
            self._model.fit(self._encoded[rows], taught, weights)
            self.chances = expit(self._model.decision_function(self._encoded))
        groups = labels.groups(self._task.sides.rows)
        self._open = np.isnan(known) & (groups[self.pairs.item] != groups[self.pairs.row])

    def next(self, passed_over: Candidates) -> int | None:
        """A position among `pairs`. None when every one is labelled, joined by labelled matches, or passed over."""
        positions = np.flatnonzero(self._open & ~np.isin(self.pairs.codes(), passed_over.codes()))
        return int(positions[np.abs(self.chances[positions] - 0.5).argmin()]) if len(positions) else None

    def reasons(self, at: int) -> dict[str, float]:
        """What each field adds to a pair's log-odds, against the average candidate."""
        if self._model is None:
            return {}
        fields = {str(number): field.name for number, field in enumerate(self._task.fields)}
        subjects = pd.Series([name.partition("_")[0] for name in self._features.columns])
        subjects = subjects.map(lambda start: fields.get(start, "the whole rows, and their rivals"))
        columns = np.append(self._encoder.values_, self._encoder.marks_)
        points = self._model.coef_[0] * (self._encoded[at] - self._encoded.mean(axis=0))
        return pd.Series(points[: len(columns)]).groupby(subjects.to_numpy()[columns]).sum().to_dict()


def _guesses(chances: Array) -> tuple[Array, Array]:
    """Some likely pairs and some unlikely ones, with their guessed labels."""
    random = np.random.default_rng(0)
    sides = [random.permutation(np.flatnonzero(side))[:_GUESSES] for side in (chances <= 0.5, chances > 0.5)]
    return np.concatenate(sides), np.repeat([0.0, 1.0], [len(side) for side in sides])
