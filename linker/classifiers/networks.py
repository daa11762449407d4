"""The single- and multi-layer perceptrons. Keras trains them; a trained one is plain weights, and NumPy runs it."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from linker.classifiers.base import SampleLearner
from linker.classifiers.registry import require_networks
from records.lists import Array

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "selu": lambda x: _SELU_SCALE * (np.maximum(x, 0) + _SELU_ALPHA * np.expm1(np.minimum(x, 0))),
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": expit,
}
# Keras's rate for Adadelta is now 0.001, at which it hardly learns; the thesis ran it at the rate of its paper.
LEARNING_RATES = {"nadam": 0.002, "adadelta": 1.0, "rmsprop": 0.001, "adam": 0.001}
_VALIDATION_SHARE = 0.2


class _Perceptron(SampleLearner):
    batch_size: int
    epochs: int
    optimizer: str
    patience: int
    hidden_layer_dims: Sequence[int] = ()
    hidden_activation = "selu"

    def _learn(self, encoded: Array, labels: Array, groups: Array) -> None:
        self._check_settings()
        require_networks()
        from linker.classifiers.keras_training import Design, Schedule, train

        random, optimizer = np.random.default_rng(self.random_state), self.optimizer.lower()
        layers = tuple(self.hidden_layer_dims)
        design = Design(layers, self.hidden_activation, optimizer, LEARNING_RATES[optimizer], self.batch_size)
        items = random.permutation(np.unique(groups))
        held = np.isin(groups, items[: int(np.ceil(len(items) * _VALIDATION_SHARE))])
        self.weights_, self.epochs_ = train(design, Schedule(self.epochs, self.patience, random), encoded, labels, held)

    def _chances(self, encoded: Array) -> Array:
        *hidden, (kernel, bias) = zip(self.weights_[::2], self.weights_[1::2], strict=True)
        for layer in hidden:
            encoded = ACTIVATIONS[self.hidden_activation](encoded @ layer[0] + layer[1])
        return expit((encoded @ kernel + bias)[:, 0].astype(np.float64))

    def _check_settings(self) -> None:
        if self.optimizer.lower() not in LEARNING_RATES:
            raise ValueError(f"the optimizer must be one of {', '.join(LEARNING_RATES)}")
        if self.hidden_activation not in ACTIVATIONS:
            raise ValueError(f"the activation must be one of {', '.join(ACTIVATIONS)}")
        if min(self.batch_size, self.epochs, self.patience, *self.hidden_layer_dims) < 1:
            raise ValueError("batch_size, epochs, patience and the layers' sizes must be at least 1")


class SingleLayer(_Perceptron):
    def __init__(
        self,
        batch_size: int = 256,
        epochs: int = 1000,
        optimizer: str = "nadam",
        patience: int = 100,
        sample: float = 0.25,
        random_state: int = 0,
    ) -> None:
        self.batch_size = batch_size
        self.epochs = epochs
        self.optimizer = optimizer
        self.patience = patience
        self.sample = sample
        self.random_state = random_state


class MultiLayer(_Perceptron):
    def __init__(
        self,
        hidden_layer_dims: Sequence[int] = (128, 32),
        hidden_activation: str = "selu",
        batch_size: int = 512,
        epochs: int = 1000,
        optimizer: str = "adadelta",
        patience: int = 100,
        sample: float = 0.125,
        random_state: int = 0,
    ) -> None:
        self.hidden_layer_dims = hidden_layer_dims
        self.hidden_activation = hidden_activation
        self.batch_size = batch_size
        self.epochs = epochs
        self.optimizer = optimizer
        self.patience = patience
        self.sample = sample
        self.random_state = random_state
