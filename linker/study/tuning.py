"""Searching for a classifier's best parameters, or an ensemble's best members, by cross-validation."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from sklearn.metrics import log_loss

from linker.classifiers.choice import MOST_MEMBERS, Choice
from linker.classifiers.folds import Folded, log_odds_of
from linker.classifiers.registry import DEFAULT, ENSEMBLES, MEMBERS, VOTES
from linker.learning.examples import Examples
from linker.options import Options
from linker.pairing.job import Backlinks
from linker.study.evaluation import answer_folds, measure
from linker.study.grids import GRIDS
from linker.study.plan import Tuning
from runtime.progress import tracked

Point = Mapping[str, Any]
Merit = tuple[float, float]

# An ensemble of one is no ensemble.
_FEWEST_MEMBERS = 2
_NO_MERIT = (-1.0, 0.0)


@dataclass(frozen=True)
class Tuned:
    choice: Choice
    tried: int
    before: float  # the metric, at the starting parameters
    after: float  # optimistic, since the same folds chose the parameters


@dataclass(frozen=True)
class Space:
    axes: Mapping[str, Sequence[Any]]
    start: Point
    choice_at: Callable[[Point], Choice]


def tune(choice: Choice, examples: Examples, data: Folded, backlinks: Backlinks, tuning: Tuning) -> Tuned:
    """`data` is `in_folds(examples, tuning.folds)`.

    The parameters that `choice` has stay as they are, but for its members, which are those to choose among.
    """
    space, merits = space_of(choice), dict[str, Merit]()

    def merit(point: Point) -> Merit:
        tried = space.choice_at(point)
        if point != space.start and not _FEWEST_MEMBERS <= len(tried.params.get("members", MEMBERS)) <= MOST_MEMBERS:
            return _NO_MERIT
        if tried.options not in merits:
            chances = data.scores(tried.make()).chances
            answers = answer_folds(examples, log_odds_of(chances), tuning.folds, backlinks, Options())
            found = getattr(measure(examples, answers, tuning.folds), tuning.metric).mean
            # Many settings get the same items right; the better probabilities decide among those.
            merits[tried.options] = round(found, 4), -float(log_loss(data.labels, chances))
        return merits[tried.options]

    best = (_whole_grid if tuning.search == "grid" else _axis_by_axis)(space, merit)
    before, after = merit(space.start)[0], merit(best)[0]
    return Tuned(space.choice_at(best), len(merits), before, after)


def space_of(choice: Choice) -> Space:
    if choice.name not in ENSEMBLES:
        axes = {key: values for key, values in GRIDS[choice.name].items() if key not in choice.params}
        defaults = choice.make().get_params()
        return Space(axes, {key: defaults[key] for key in axes}, choice.changed)
    start = dict(Counter(choice.params.get("members", ()))) or {DEFAULT: 0} | dict.fromkeys(MEMBERS, 1)
    # A second vote counts, where a stack learns each member's weight by itself.
    most = 2 if choice.name in VOTES else 1
    axes = {name: range(max(most, count) + 1) for name, count in start.items()}
    return Space(axes, start, lambda counts: _with_members(choice, counts))


def _with_members(choice: Choice, counts: Point) -> Choice:
    """A member that is left out takes its parameters with it."""
    changed = choice.changed({"members": (*Counter(counts).elements(),)})
    owners = ["", *changed.parts]
    return Choice(
        choice.name, {key: value for key, value in changed.params.items() if key.rpartition(".")[0] in owners}
    )


def _axis_by_axis(space: Space, merit: Callable[[Point], Merit]) -> Point:
    """Each parameter in turn takes its best value: the sum of the axes' lengths in trials, and not their product."""
    best, steps = space.start, [(key, value) for key, values in space.axes.items() for value in values]
    for key, value in tracked("Tuning", steps, len(steps)):
        best = max(best, {**best, key: value}, key=merit)
    return best


def _whole_grid(space: Space, merit: Callable[[Point], Merit]) -> Point:
    points = (dict(zip(space.axes, values, strict=True)) for values in product(*space.axes.values()))
    return max(space.start, max(tracked("Tuning", points, prod(map(len, space.axes.values()))), key=merit), key=merit)
