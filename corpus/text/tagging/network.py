"""The network of Ahnlide and Lidman, with the character embeddings and the CRF that they planned."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from corpus.text.tagging.crf import Crf
from corpus.text.tagging.features import CAPITALS, CHARACTERS, Encoded
from corpus.text.tagging.tags import Span, spans_of
from linker.classifiers.tensorflow_import import keras, tf
from records.lists import Array
from runtime.parallel import map_partitions

_DROPOUT, _UNITS = 0.25, 100
_EMBEDDINGS = {"words": 50, "pos": 16, "entities": 16, "boundaries": 32}
_CHARACTER_EMBEDDING, _CHARACTER_FILTERS = 16, 32
_WIDEST_VECTORS = 256  # Wider ones are projected, which halves the LSTMs' work.
_BATCH = 600  # tokens

# Keras warns that an LSTM does not hand on the mask that it has used. Here each is given the mask.
warnings.filterwarnings("ignore", r"Layer '\w+' \(of type (Bidirectional|LSTM)\) was passed an input with a mask")


class Network:
    """`width` is that of the pretrained vectors, or 0."""

    def __init__(self, vocabularies: Mapping[str, Sequence[str]], types: Sequence[str], width: int) -> None:
        self.tags = ["O", *(f"{prefix}-{kind}" for kind in types for prefix in "BIES")]
        self.model = _model({name: len(values) + 1 for name, values in vocabularies.items()}, width, len(self.tags))
        self.crf = Crf(self.tags)
        self.weights = [*self.model.weights, *self.crf.weights]
        # With open shapes, one graph serves every length.
        self.signature = {name: tf.TensorSpec(each.shape, each.dtype) for name, each in self.model.input.items()}
        self._scores = tf.function(self._emissions_and_marginals, autograph=False).get_concrete_function(self.signature)

    def set_weights(self, values: Sequence[Array]) -> None:
        for weight, value in zip(self.weights, values, strict=True):
            weight.assign(value)

    def spans(self, encoded: Encoded) -> list[list[tuple[Span, float]]]:
        """Each passage's mentions, with the probability of the least certain of their tags."""
        found: list[list[tuple[Span, float]]] = [[] for _ in encoded.lengths]
        batches = encoded.batches(_BATCH)
        for batch, (paths, chances) in zip(
            batches, map_partitions(self._paths, encoded.gathered(batches)), strict=True
        ):
            for passage, path, of_tags in zip(batch, paths.tolist(), chances.tolist(), strict=True):
                spans = spans_of([self.tags[tag] for tag in path[: encoded.lengths[passage]]])
                found[passage] = [(span, min(1.0, *of_tags[span[0] : span[1] + 1])) for span in spans]
        return found

    def _paths(self, inputs: dict[str, Array]) -> tuple[Array, Array]:
        emissions, marginals = self._scores({name: tf.constant(array) for name, array in inputs.items()})
        paths = self.crf.best_paths(emissions.numpy(), inputs["mask"])
        return paths, np.take_along_axis(marginals.numpy(), paths[:, :, None], 2)[:, :, 0]

    def _emissions_and_marginals(self, inputs: dict[str, Any]) -> tuple[Any, Any]:
        emissions = self.model(inputs)
        return emissions, self.crf.marginals(emissions, inputs["mask"])


def _model(sizes: Mapping[str, int], width: int, tags: int) -> Any:
    layers, inputs = keras.layers, {}

    def given(name: str, dtype: str, *shape: int) -> Any:
        inputs[name] = keras.Input((None, *shape), dtype=dtype, name=name)
        return inputs[name]

    def bilstm(sequences: Any) -> Any:
        return layers.Bidirectional(layers.LSTM(_UNITS, return_sequences=True))(sequences, mask=inputs["mask"])

    given("mask", "bool")
    parts = [
        layers.Embedding(sizes[name], size)(given(name, "int32")) for name, size in _EMBEDDINGS.items() if name in sizes
    ]
    characters = layers.Embedding(sizes["characters"], _CHARACTER_EMBEDDING)(given("characters", "int32", CHARACTERS))
    parts.append(keras.ops.max(layers.Conv2D(_CHARACTER_FILTERS, (1, 3), activation="relu")(characters), axis=2))
    parts.append(given("capitals", "float32", CAPITALS))
    parts.append(keras.ops.one_hot(given("special", "int32"), sizes["special"]))
    if width:
        vectors = keras.ops.cast(given("vectors", "float16", width), "float32")
        if width > _WIDEST_VECTORS:
            vectors = layers.Dense(_WIDEST_VECTORS)(layers.Dropout(_DROPOUT)(vectors))
        parts.append(vectors)
    dropped = layers.Dropout(_DROPOUT)(layers.Concatenate()(parts))
    second = bilstm(layers.Concatenate()([dropped, bilstm(dropped)]))
    return keras.Model(inputs, layers.Dense(tags)(second))
