"""A made-up corpus and a tiny encoder."""

import json
import random
import string

import numpy as np
import safetensors.numpy

from corpus.text.tagging.tags import tags_of

ENGLISH = (
    ["yesterday PER flew to GPE .", "in GPE , PER 's NOM spoke .", "the NOM met PER .", "nothing happened ."],
    {
        "PER": ("NAM-PER", ["Ada King", "José Ruiz", "Kim", "Jean-Luc Roy"]),
        "GPE": ("NAM-GPE", ["Oslo", "New York", "Lima"]),
        "NOM": ("NOM-PER", ["mayor", "doctor"]),
    },
)
CHINESE = (
    ["昨天 PER 去 了 LOC 。", "LOC 欢迎 PER 。", "今天 下雨 。"],
    {"PER": ("PER", ["王小明", "李 华"]), "LOC": ("LOC", ["北京", "上海 市"])},
)
WIDTH, HEADS, POSITIONS = 16, 2, 40
PIECES = ["[UNK]", "[CLS]", "[SEP]", *string.printable[:94], *(f"##{letter}" for letter in string.ascii_letters)]


def write_corpus(path, language, sentences=60):
    """The columns are the token, its part of speech, a guess at whether it is a name, and the tag."""
    (patterns, names), choose, lines = language, random.Random(0).choice, []
    for _ in range(sentences):
        for word in choose(patterns).split():
            kind, options = names.get(word, (None, [word]))
            tokens = choose(options).split()
            tags = tags_of([(0, len(tokens) - 1, kind)] if kind else [], len(tokens))
            inputs = "NNP NAME" if kind else "X O"
            lines += [f"{token} {inputs} {tag}" for token, tag in zip(tokens, tags, strict=True)]
        lines.append("")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def write_encoder(folder, family="bert"):
    """A model of two layers with random weights, which are returned."""
    shapes = {
        "embeddings.word_embeddings": (len(PIECES), WIDTH),
        "embeddings.position_embeddings": (POSITIONS, WIDTH),
        "embeddings.token_type_embeddings": (2, WIDTH),
        "embeddings.LayerNorm": (WIDTH,),
    }
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        shapes |= {f"{layer}.intermediate.dense": (32, WIDTH), f"{layer}.output.dense": (WIDTH, 32)}
        shapes |= {f"{layer}.attention.output.LayerNorm": (WIDTH,), f"{layer}.output.LayerNorm": (WIDTH,)}
    normal, weights = np.random.default_rng(0).normal, {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = normal(len(shape) == 1, 0.25, shape).astype("f4")
        weights[f"{name}.bias"] = normal(0, 0.25, shape[0]).astype("f4")
    old_names = {name: name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta") for name in weights}
    stored = {f"bert.{old_names[name]}": each for name, each in weights.items()} if family == "bert" else weights
    config = {
        "model_type": family,
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "num_hidden_layers": 2,
        "num_attention_heads": HEADS,
        "layer_norm_eps": 1e-12,
        "pad_token_id": 1,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: number for number, piece in enumerate(PIECES)},
        },
    }
    folder.mkdir()
    safetensors.numpy.save_file(stored, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return weights
