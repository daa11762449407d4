"""How a study is run."""

from dataclasses import dataclass

SEARCHES = ("quick", "grid")
METRICS = ("f1", "precision", "recall")


@dataclass(frozen=True)
class Tuning:
    search: str = SEARCHES[0]
    metric: str = METRICS[0]
    folds: int = 5


@dataclass(frozen=True)
class Plan:
    folds: int = 5
    single: bool = False  # test on the first fold only
    nested: Tuning | None = None  # tune anew for each fold, on the other folds
    thesis: bool = False  # also take the thesis's own measure

    @property
    def tested_folds(self) -> int:
        return 1 if self.single else self.folds
