import gzip

import numpy as np
import pytest
from scipy.special import erf, softmax

from corpus.text.tagging import glove, hub
from corpus.text.tagging.encoder import Encoder
from runtime.errors import CatalinkError
from tests.corpus.text.tagging.made_up import HEADS, PIECES, WIDTH, write_encoder


def by_definition(weights, pieces, layers, first_position):
    def dense(name, rows):
        return rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, rows):
        rows = (rows - rows.mean(1, keepdims=True)) / rows.std(1, keepdims=True)
        return rows * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = weights["embeddings.word_embeddings.weight"][[*map(PIECES.index, pieces)]]
    rows = rows + weights["embeddings.position_embeddings.weight"][first_position:][: len(pieces)]
    rows = norm("embeddings", rows + weights["embeddings.token_type_embeddings.weight"][0])
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        parts = (np.hsplit(dense(f"{layer}.attention.self.{part}", rows), HEADS) for part in ("query", "key", "value"))
        heads = [softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, 1) @ v for q, k, v in zip(*parts, strict=True)]
        rows = norm(f"{layer}.attention.output", rows + dense(f"{layer}.attention.output.dense", np.hstack(heads)))
        inner = dense(f"{layer}.intermediate.dense", rows)
        rows = norm(f"{layer}.output", rows + dense(f"{layer}.output.dense", inner * (1 + erf(inner / 2**0.5)) / 2))
    return rows


@pytest.mark.parametrize(("family", "layers", "first_position"), [("bert", 1, 0), ("bert", 8, 0), ("roberta", 2, 2)])
def test_the_encoder_computes_bert_to_within_its_rounding(tmp_path, family, layers, first_position):
    weights = write_encoder(tmp_path / "model", family)
    found = Encoder(hub.converted(str(tmp_path / "model"), layers)).vectors([["Ada", "é"], ["."]] * 3)
    first, second = (
        by_definition(weights, ["[CLS]", *pieces, "[SEP]"], min(layers, 2), first_position)
        for pieces in (["A", "##d", "##a", "[UNK]"], ["."])
    )
    np.testing.assert_allclose(found, [first[1:4].mean(0), first[4], second[1]] * 3, atol=0.08)


def test_a_sentence_longer_than_the_encoders_positions_is_read_in_parts(tmp_path):
    write_encoder(tmp_path / "model")
    encoder = Encoder(hub.converted(str(tmp_path / "model"), 2))
    part = encoder.vectors([["ab"] * 19])
    np.testing.assert_array_equal(encoder.vectors([["ab"] * 57]), np.vstack([part] * 3))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "cut", "cannot use the model"),
        ("config.json", "[", "cannot use the model"),
        ("config.json", '{"model_type": "gpt2"}', "not a plain one of bert"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, file, content, message):
    write_encoder(tmp_path / "model")
    path = tmp_path / "model" / file
    path.write_text(content) if content else path.unlink()
    with pytest.raises(CatalinkError, match=message):
        hub.converted(str(path.parent), 2)


def test_without_a_network_the_error_names_the_other_choices(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(CatalinkError, match=r"cannot get config\.json of some/model.*a GloVe file, or `none`"):
        hub.converted("some/model", 2)


@pytest.mark.parametrize(
    "content",
    [
        "oslo 1 2\nÉ -0.5 3e0\n".encode(),
        "\ufeff2 2\r\noslo 1 2 \r\n\r\nÉ\t-0.5\t3\r\n".encode(),
        gzip.compress("\ufeffoslo 1 2\n. . . 7 7\nlima nan 1\nrome 1\nÉ -0.5 3\noslo 9 9".encode(), mtime=0),
    ],
    ids=["glove", "word2vec", "untidy"],
)
def test_word_vectors(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    found = glove.WordVectors(glove.converted(tmp_path / "vectors")).vectors([["Oslo", "lima"], ["É"]])
    assert found.tolist() == [[1, 2], [0, 0], [-0.5, 3]]


def test_another_file_is_no_word_vectors(tmp_path):
    (tmp_path / "vectors").write_text("Ada NNP B-PER\n")
    with pytest.raises(CatalinkError, match="not in GloVe's format"):
        glove.converted(tmp_path / "vectors")
