"""The five small networks of the paper on matching places.

None has an activation before its output, so a trained one is a single row of weights, and is stored as that.
"""

import numpy as np
from scipy.special import expit

from linker.classifiers.base import SampleLearner
from linker.classifiers.registry import require_networks
from records.lists import Array

# Whether each starts with batch normalisation, and the sizes of its hidden layers.
NETWORKS = {"l1": (False, ()), "l2": (True, ()), "l3": (False, (8,)), "l4": (False, (16,)), "l5": (False, (8, 16))}

_BATCH, _STEPS, _FIRST_RATE = 256, 600, 0.02


class SmallNetwork(SampleLearner):
    def __init__(self, layers: str = "l1", sample: float = 1.0, random_state: int = 0) -> None:
        self.layers = layers
        self.sample = sample
        self.random_state = random_state

    def _learn(self, encoded: Array, labels: Array, groups: Array) -> None:
        require_networks()
        from linker.classifiers.tensorflow_import import keras, tf

        (normalised, hidden), width = NETWORKS[self.layers], encoded.shape[1]
        starts = (keras.initializers.GlorotUniform(self.random_state + at) for at in range(len(hidden) + 1))
        dense = [keras.layers.Dense(size, kernel_initializer=next(starts)) for size in (*hidden, 1)]
        first = [keras.layers.BatchNormalization(momentum=0.9)] if normalised else []
        network = keras.Sequential([keras.Input((width,)), *first, *dense])
        optimizer = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(_FIRST_RATE, _STEPS))
        network.compile(optimizer, keras.losses.BinaryCrossentropy(from_logits=True), steps_per_execution=_STEPS)
        batches = np.random.default_rng(self.random_state).integers(len(labels), size=(_STEPS, _BATCH))
        inputs, answers = tf.constant(encoded), tf.constant(labels[:, None], tf.float32)
        data = tf.data.Dataset.from_tensor_slices(batches).map(
            lambda at: (tf.gather(inputs, at), tf.gather(answers, at))
        )
        network.fit(data, shuffle=False, verbose=0)
        outputs = np.asarray(network(np.eye(width + 1, width, dtype=np.float32)))[:, 0]
        self.slopes_, self.intercept_ = outputs[:-1] - outputs[-1], float(outputs[-1])

    def _chances(self, encoded: Array) -> Array:
        return expit((encoded @ self.slopes_ + self.intercept_).astype(np.float64))
