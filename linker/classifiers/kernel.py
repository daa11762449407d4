"""The support vector machine with a radial kernel."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from linker.classifiers.base import SampleLearner, apply_sigmoid, fit_sigmoid
from records.lists import Array

_KERNEL_CELLS_AT_ONCE = 4_000_000


class KernelMachine(SampleLearner):
    """Kept as plain arrays, which LIBSVM would index unchecked. `gamma` is a multiple of scikit-learn's "scale"."""

    def __init__(self, C: float = 1.0, gamma: float = 1.0, sample: float = 0.25, random_state: int = 0) -> None:
        self.C = C
        self.gamma = gamma
        self.sample = sample
        self.random_state = random_state

    def _learn(self, encoded: Array, labels: Array, groups: Array) -> None:
        if self.gamma <= 0:
            raise ValueError("gamma must be above 0")
        self.gamma_ = self.gamma / (encoded.shape[1] * float(encoded.var()) or 1)
        machine = SVC(C=self.C, gamma=self.gamma_).fit(encoded, labels)
        self.vectors_, self.weights_ = machine.support_vectors_, machine.dual_coef_[0]
        self.sigmoid_ = fit_sigmoid(self._margins(encoded), labels)

    def _chances(self, encoded: Array) -> Array:
        return apply_sigmoid(self.sigmoid_, self._margins(encoded))

    def _margins(self, encoded: Array) -> Array:
        batches = np.array_split(encoded, len(encoded) * len(self.vectors_) // _KERNEL_CELLS_AT_ONCE + 1)
        return np.concatenate([rbf_kernel(batch, self.vectors_, self.gamma_) @ self.weights_ for batch in batches])
