"""Fetching a BERT-style model from Hugging Face or a folder, and converting its first layers for CTranslate2.

CTranslate2's own converter needs PyTorch, so the weights are handed to it here, as arrays.
"""

import json
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HFValidationError
from safetensors import SafetensorError, safe_open

from records.lists import Array
from runtime.errors import CatalinkError, cause_of, explained

_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")
_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
_WORDS = "embeddings.word_embeddings.weight"


def converted(name: str, layers: int) -> dict[str, bytes]:
    """The files of an `Encoder` with the model's first layers, their weights rounded to 8 bits."""
    config_file, tokenizer_file, weights_file = (_fetched(name, file) for file in _NEEDED)
    failures = (ValueError, KeyError, TypeError, AttributeError, SafetensorError)
    with explained(f"cannot use the model {name}", *failures), tempfile.TemporaryDirectory() as folder:
        config = json.loads(config_file.read_bytes())
        is_plain = config.get("position_embedding_type", "absolute") == "absolute"
        if config.get("model_type") not in _FAMILIES or config.get("hidden_act") != "gelu" or not is_plain:
            raise CatalinkError(f"cannot use the model {name}: it is not a plain one of {', '.join(_FAMILIES)}")
        with safe_open(weights_file, "numpy") as stored:
            model = _model(config, _reader(stored), min(layers, config["num_hidden_layers"]))
        shape = {"width": config["hidden_size"], "positions": len(model.encoder.position_encodings.encodings)}
        model.validate()
        model.optimize("int8")
        model.save(folder)
        files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    return files | {"tokenizer.json": tokenizer_file.read_bytes(), "shape.json": json.dumps(shape).encode()}


def _fetched(name: str, file: str) -> Path:
    if Path(name).is_dir():
        if not (Path(name) / file).is_file():
            raise CatalinkError(f"the folder {name} has no {file}; a model needs {', '.join(_NEEDED)}")
        return Path(name) / file
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(name, file))
    except HFValidationError as error:
        raise CatalinkError(f"--embeddings {name} is no file, no folder and no name of a model") from error
    except Exception as error:  # Which ones the client lets through depends on its HTTP library.
        raise CatalinkError(
            f"cannot get {file} of {name} from Hugging Face ({cause_of(error)}); without a network, give"
            " --embeddings a folder that holds the model, a GloVe file, or `none`"
        ) from error


def _reader(stored: Any) -> Callable[[str], Array]:
    """Reads a weight by its plain name. Files differ in their prefix, and older ones say gamma and beta."""
    keys = stored.keys()
    prefix = next((key.removesuffix(_WORDS) for key in keys if key.endswith(_WORDS)), "")
    names = {key.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): key for key in keys}
    return lambda name: stored.get_tensor(names[name]).astype(np.float32, copy=False)


def _model(config: dict[str, Any], weight: Callable[[str], Array], layers: int) -> Any:
    def set_linear(part: Any, *names: str) -> None:
        part.weight, part.bias = (
            np.concatenate([weight(f"{name}.{kind}") for name in names]) for kind in ("weight", "bias")
        )

    def set_norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weight(f"{name}.LayerNorm.weight"), weight(f"{name}.LayerNorm.bias")

    encoder = specs.TransformerEncoderSpec(
        layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words = weight(_WORDS)
    # RoBERTa counts positions from after its padding token. Every token is of the first segment.
    positions = weight("embeddings.position_embeddings.weight")
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    encoder.position_encodings.encodings = positions[first:] + weight("embeddings.token_type_embeddings.weight")[0]
    set_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        set_linear(attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        set_linear(attention.linear[1], f"{name}.attention.output.dense")
        set_norm(attention.layer_norm, f"{name}.attention.output")
        set_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        set_linear(layer.ffn.linear_1, f"{name}.output.dense")
        set_norm(layer.ffn.layer_norm, f"{name}.output")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.register_vocabulary([str(number) for number in range(len(words))])  # It is given numbers, never words.
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    return model
