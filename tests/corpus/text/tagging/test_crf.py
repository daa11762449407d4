import re
from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

from corpus.text.tagging.crf import Crf
from linker.classifiers.tensorflow_import import tf

TAGS = ["O", *(f"{prefix}-{kind}" for kind in "xy" for prefix in "BIES")]
WELL_FORMED = re.compile(r"(O|S-.|B-(.)(I-\2)*E-\2)*")


@pytest.mark.parametrize("lengths", [[4, 1, 3, 2], [1]])
def test_the_crf_agrees_with_a_list_of_all_paths(lengths):
    random, crf = np.random.default_rng(0), Crf(TAGS)
    moves = random.normal(size=(len(TAGS) + 1,) * 2).astype("f4")
    crf.transitions.assign(moves)
    emissions = random.normal(0, 2, (len(lengths), max(lengths), len(TAGS))).astype("f4")
    mask = np.arange(max(lengths)) < np.array(lengths)[:, None]
    best, marginals = crf.best_paths(emissions, mask), crf.marginals(tf.constant(emissions), mask).numpy()
    given, losses = np.full(mask.shape, 2, np.int32), []
    for row, length in enumerate(lengths):
        every = product(range(len(TAGS)), repeat=length)
        paths = np.array([path for path in every if WELL_FORMED.fullmatch("".join(TAGS[tag] for tag in path))])
        edged = np.pad(paths, ((0, 0), (1, 1)), constant_values=len(TAGS))
        chances = softmax(emissions[row, range(length), paths].sum(1) + moves[edged[:, :-1], edged[:, 1:]].sum(1))
        assert best[row, :length].tolist() == paths[chances.argmax()].tolist()
        expected = np.tensordot(chances, np.eye(len(TAGS))[paths], 1)
        np.testing.assert_allclose(marginals[row, :length], expected, atol=1e-4)
        chosen = random.integers(len(paths))
        given[row, :length] = paths[chosen]
        losses.append(-np.log(chances[chosen]))
    np.testing.assert_allclose(crf.loss(emissions, given, mask), losses, atol=1e-4)
