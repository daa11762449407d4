"""Fitting the network's weights, with early stopping."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from corpus.text.measures import Counts
from corpus.text.tagging.features import COLUMNS, UNKNOWN, Encoded
from corpus.text.tagging.network import Network
from corpus.text.tagging.settings import Settings
from linker.classifiers.tensorflow_import import keras, tf
from records.lists import Array
from runtime.progress import note, tracked

_BATCH = 800  # tokens
_FEWEST_BATCHES = 40  # in an epoch; a small corpus is gone through several times
_LEARNING_RATE, _DECAY = 2e-3, 0.9  # the second for each epoch
_AVERAGED_STEPS = 400
_HIDDEN_WORDS = 0.2
# Raw text has no part-of-speech or entity column, so the network must learn to do without them too.
_HIDDEN_COLUMNS = 0.5


@dataclass(frozen=True)
class Outcome:
    counts: Counts
    epoch: int  # the best one
    epochs: int


def fit(network: Network, examples: Encoded, score: Callable[[], Counts], settings: Settings) -> Outcome:
    """Leaves in the network the weights for which `score` gave the highest F1.

    Those are running averages over the last steps, which vary much less from epoch to epoch than the last step's.
    """
    random, learner = np.random.default_rng(settings.seed), _Learner(network)
    best, best_epoch, kept = Counts(), 0, list[Array]()
    for epoch in range(1, settings.epochs + 1):
        learner.optimizer.learning_rate = _LEARNING_RATE * _DECAY ** (epoch - 1)
        batches = _shuffled_batches(examples, random)
        for batch in tracked(f"Epoch {epoch}", examples.gathered(batches), len(batches)):
            learner.step(_thinned(batch, random))
        latest, averages = ([each.numpy() for each in weights] for weights in (network.weights, learner.averages))
        network.set_weights(averages)
        counts = score()
        network.set_weights(latest)
        note(f"Epoch {epoch}: F1 {counts.f1:.4f} on the held-out sentences.")
        # Until it finds a first mention, a network has not begun to overfit.
        if counts.f1 > best.f1 or not best.right:
            best, best_epoch, kept = counts, epoch, averages
        if epoch - best_epoch >= settings.patience or best.f1 == 1:
            break
    network.set_weights(kept)
    return Outcome(best, best_epoch, epoch)


class _Learner:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._trained = [each for each in network.weights if each.trainable]
        self.optimizer = keras.optimizers.Adam(_LEARNING_RATE, global_clipnorm=5.0)
        self.optimizer.build(self._trained)
        self.averages = [tf.Variable(each.numpy()) for each in network.weights]
        signature = network.signature | {"tags": tf.TensorSpec((None, None), tf.int32)}
        self.step = tf.function(self._step, input_signature=[signature], autograph=False)

    def _step(self, batch: dict[str, Any]) -> None:
        network = self._network
        with tf.GradientTape() as tape:
            emissions = network.model({name: batch[name] for name in network.signature}, training=True)
            # By tokens, not by passages, or those in a batch of long ones would count for more.
            loss = tf.reduce_sum(network.crf.loss(emissions, batch["tags"], batch["mask"])) * 20 / _BATCH
        self.optimizer.apply(list(map(tf.convert_to_tensor, tape.gradient(loss, self._trained))), self._trained)
        share = tf.maximum(1 / _AVERAGED_STEPS, 5 / (4 + tf.cast(self.optimizer.iterations, tf.float32)))
        for average, weight in zip(self.averages, network.weights, strict=True):
            average.assign_add(share * (weight - average))


def _shuffled_batches(examples: Encoded, random: np.random.Generator) -> list[Array]:
    batches: list[Array] = []
    while len(batches) < _FEWEST_BATCHES:
        batches += examples.batches(_BATCH, random)
    return [batches[at] for at in random.permutation(len(batches))]


def _thinned(batch: dict[str, Array], random: np.random.Generator) -> dict[str, Array]:
    batch["words"][random.random(batch["words"].shape) < _HIDDEN_WORDS] = UNKNOWN
    hidden = random.random(len(batch["words"])) < _HIDDEN_COLUMNS
    for name in batch.keys() & COLUMNS:
        batch[name][hidden] = UNKNOWN
    return batch
