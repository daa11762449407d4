"""A linear-chain conditional random field over BIOES tags, which gives no chance to an impossible sequence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linker.classifiers.tensorflow_import import keras, tf
from records.lists import Array

_FORBIDDEN = -1e4


class Crf(keras.layers.Layer):
    """`emissions` have a score for each passage, token and tag. `mask` is false on the padding after a passage."""

    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__()
        # The last row and column stand for the edges of the passage, which allow what O allows.
        self._penalties = np.array(
            [[0 if _may_follow(last, tag) else _FORBIDDEN for tag in (*tags, "O")] for last in (*tags, "O")], np.float32
        )
        self.transitions = self.add_weight(self._penalties.shape, "zeros")

    def loss(self, emissions: Any, tags: Any, mask: Any) -> Any:
        """Each passage's negative log-probability of its tags."""
        edge = tf.fill([tf.shape(tags)[0], 1], len(self._penalties) - 1)
        path = tf.concat([edge, tf.where(mask, tags, edge), edge], 1)
        moves = tf.gather_nd(self.transitions + self._penalties, tf.stack([path[:, :-1], path[:, 1:]], 2))
        counted = tf.cast(mask, tf.float32)
        of_tokens = (tf.gather(emissions, tags, batch_dims=2) + moves[:, 1:]) * counted
        return self._log_total(emissions, mask) - moves[:, 0] - tf.reduce_sum(of_tokens, 1)

    def marginals(self, emissions: Any, mask: Any) -> Any:
        """The probability of each tag at each token, which is the slope of the log of all paths' total."""
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(emissions)
            total = self._log_total(emissions, mask)
        return tape.gradient(total, emissions)

    def best_paths(self, emissions: Array, mask: Array) -> Array:
        """By Viterbi's algorithm."""
        moves = self.transitions.numpy() + self._penalties
        scores, origins = moves[-1, :-1] + emissions[:, 0], []
        for at in range(1, emissions.shape[1]):
            options, goes_on = scores[:, :, None] + moves[:-1, :-1], mask[:, at, None]
            origins.append(np.where(goes_on, options.argmax(1), np.arange(scores.shape[1])))
            scores = np.where(goes_on, options.max(1) + emissions[:, at], scores)
        path = [(scores + moves[:-1, -1]).argmax(1)]
        for origin in reversed(origins):
            path.append(origin[np.arange(len(origin)), path[-1]])
        return np.stack(path[::-1], 1)

    def _log_total(self, emissions: Any, mask: Any) -> Any:
        moves = self.transitions + self._penalties
        inner = moves[:-1, :-1]

        def extended(totals: Any, token: tuple[Any, Any]) -> Any:
            scores, goes_on = token
            return tf.where(goes_on[:, None], tf.reduce_logsumexp(totals[:, :, None] + inner, 1) + scores, totals)

        # Nothing goes on at the first token, so that a passage of one token still has a step.
        goes_on = tf.transpose(mask) & (tf.range(tf.shape(mask)[1]) > 0)[:, None]
        totals = tf.foldl(extended, (tf.transpose(emissions, [1, 0, 2]), goes_on), moves[-1, :-1] + emissions[:, 0])
        return tf.reduce_logsumexp(totals + moves[:-1, -1], 1)


def _may_follow(last: str, tag: str) -> bool:
    is_open, continues = last[0] in "BI", tag[0] in "IE"
    return is_open == continues and (not is_open or last[2:] == tag[2:])
