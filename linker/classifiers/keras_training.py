"""Training a perceptron with Keras on TensorFlow.

On so little data `Model.fit` spends its time on tracing and on each step's overhead. Here a whole epoch is one
compiled function, and inputs are padded to a few shapes, so that the folds of a run share one compilation.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from linker.classifiers.tensorflow_import import keras, tf
from records.lists import Array

_WIDTH_STEP, _FEWEST_ROWS = 16, 1024
_LEAST_GAIN = 1e-4  # in validation loss, for an epoch to count as better


@dataclass(frozen=True)
class Design:
    hidden_layers: tuple[int, ...]
    activation: str
    optimizer: str
    learning_rate: float
    batch_size: int


@dataclass(frozen=True)
class Schedule:
    epochs: int
    patience: int  # epochs without a better validation loss, after which training stops
    random: np.random.Generator


class _Trainer:
    def __init__(self, design: Design, width: int) -> None:
        hidden = [keras.layers.Dense(size, design.activation) for size in design.hidden_layers]
        self.network = keras.Sequential([keras.Input((width,)), *hidden, keras.layers.Dense(1)])
        settings = {"class_name": design.optimizer, "config": {"learning_rate": design.learning_rate}}
        self._optimizer = keras.optimizers.get(settings)
        self._optimizer.build(self.network.trainable_variables)
        self._fresh_optimizer = [each.numpy() for each in self._optimizer.variables]
        self.run_epoch = tf.function(self._epoch, jit_compile=True, autograph=False)

    def reset(self, random: np.random.Generator) -> None:
        self._optimizer.set_weights(self._fresh_optimizer)
        for layer in self.network.layers:
            # LeCun's start, which SELU needs. Drawn here, since Keras's own seed is one for all threads.
            layer.kernel.assign(random.normal(0, layer.kernel.shape[0] ** -0.5, layer.kernel.shape).astype("float32"))
            layer.bias.assign(np.zeros(layer.bias.shape, "float32"))
        # With few pairs there are too few steps to undo a random start of the output.
        layer.kernel.assign(np.zeros(layer.kernel.shape, "float32"))

    def _epoch(self, rows: Any, batches: Any, batch_count: Any, held: Any) -> tuple[Any, list[Any]]:
        """Returns the validation loss, and the weights."""
        variables = self.network.trainable_variables

        def learn(step: Any) -> list[Any]:
            with tf.GradientTape() as tape:
                loss = self._loss(tf.gather(rows, batches[step]))
            self._optimizer.apply(tape.gradient(loss, variables), variables)
            return [step + 1]

        tf.while_loop(lambda step: step < batch_count, learn, [0])
        return self._loss(held), [tf.convert_to_tensor(each) for each in variables]

    def _loss(self, rows: Any) -> Any:
        inputs, labels, counted = rows[:, :-2], rows[:, -2], rows[:, -1]
        losses = keras.ops.binary_crossentropy(labels, self.network(inputs)[:, 0], from_logits=True)
        return tf.reduce_sum(losses * counted) / tf.maximum(tf.reduce_sum(counted), 1)


_idle: dict[tuple[Design, int], list[_Trainer]] = defaultdict(list)
_building = threading.Lock()


def train(design: Design, schedule: Schedule, inputs: Array, labels: Array, held: Array) -> tuple[list[Array], int]:
    """The weights with the least loss on the `held` rows, and how many epochs ran."""
    width, count = -(-inputs.shape[1] // _WIDTH_STEP) * _WIDTH_STEP, int((~held).sum())
    rows, validation = (_padded(inputs[part], labels[part], width) for part in (~held, held))
    size = min(design.batch_size, len(rows))
    # The last row is always padding, and fills the last batch.
    order = np.full(-(-len(rows) // size) * size, len(rows) - 1, np.int32)
    batch_count = tf.constant(-(-count // size))
    best_loss, best_epoch, best = np.inf, 0, list[Array]()
    with _trainer(design, width) as trainer:
        trainer.reset(schedule.random)
        with _building:
            run_epoch = trainer.run_epoch.get_concrete_function(
                rows, tf.constant(order.reshape(-1, size)), batch_count, validation
            )
        for epoch in range(1, schedule.epochs + 1):
            order[:count] = schedule.random.permutation(count)
            loss, weights = run_epoch(rows, tf.constant(order.reshape(-1, size)), batch_count, validation)
            if float(loss) < best_loss - _LEAST_GAIN or not best:
                best_loss, best_epoch, best = float(loss), epoch, [each.numpy().copy() for each in weights]
            elif epoch - best_epoch >= schedule.patience:
                break
    return [best[0][: inputs.shape[1]], *best[1:]], epoch


@contextmanager
def _trainer(design: Design, width: int) -> Iterator[_Trainer]:
    with _building:
        idle = _idle[design, width]
        trainer = idle.pop() if idle else _Trainer(design, width)
    yield trainer
    idle.append(trainer)


def _padded(inputs: Array, labels: Array, width: int) -> Any:
    """Each row's inputs, its label, and whether it counts."""
    rows = np.zeros((max(_FEWEST_ROWS, 1 << len(inputs).bit_length()), width + 2), np.float32)
    rows[: len(inputs), : inputs.shape[1]] = inputs
    rows[: len(inputs), -2], rows[: len(inputs), -1] = labels, 1
    return tf.constant(rows)
