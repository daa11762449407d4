"""The ranker of a dictionary: fitted on first use, and kept beside it as JSON and LightGBM's text format."""

import json
from pathlib import Path

import numpy as np

from corpus.text.linking.fitting import FEWEST_LINKS, examples_of, fit
from corpus.text.linking.ranker import Ranker
from runtime.errors import CatalinkError
from runtime.files import written_whole
from runtime.fingerprints import fingerprint, of_code
from runtime.progress import note
from store.anchors import Dictionary


def ranker_for(dictionary: Dictionary) -> Ranker | None:
    path = dictionary.path.with_suffix(".ranker")
    origin = fingerprint(dictionary.facts["token"], of_code("corpus/text/linking"))
    if kept := _read(path, origin):
        return kept
    if not (examples := examples_of(dictionary)):
        note(
            f"The Wikipedia of {dictionary.language} has under {FEWEST_LINKS} ambiguous links to learn from, "
            "or has them on too few pages, so a fixed rule weighs the context in place of the ranker"
        )
        return None
    note(f"Fitting the ranker for {dictionary.language} on {examples.can_teach.sum():,} ambiguous links; it is kept")
    ranker = fit(examples)
    model = [ranker.trees.model_to_string(), ranker.weights.tolist(), ranker.unknown]
    try:
        with written_whole(path) as partial:
            partial.write_text(json.dumps({"seal": fingerprint(origin, model), "model": model}), "utf-8")
    except CatalinkError as error:
        note(f"{error}; the ranker will be fitted again next time")
    return ranker


def _read(path: Path, origin: str) -> Ranker | None:
    """None for a ranker of another import or version, or a damaged one, which could crash LightGBM."""
    try:
        kept = json.loads(path.read_bytes())
        if kept["seal"] != fingerprint(origin, kept["model"]):
            return None
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    import lightgbm

    trees, weights, unknown = kept["model"]
    return Ranker(lightgbm.Booster(model_str=trees), np.array(weights), unknown)
