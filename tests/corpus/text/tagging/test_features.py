import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from corpus.text.tagging.conll import Columns, read_conll
from corpus.text.tagging.features import UNKNOWN, Encoded, Features
from corpus.text.tagging.passages import of_sentence, of_text
from tests.corpus.text.tagging.made_up import CHINESE, ENGLISH, write_corpus


def passages_of(path, columns=None):
    return [passage for sentence in read_conll(path, columns) for passage in of_sentence(sentence)]


def values(features, passage):
    arrays = features.arrays([passage], [passage.forms])
    named = {name: np.array(["?", *each])[arrays[name]].tolist() for name, each in features.vocabularies.items()}
    return named | {"capitals": arrays["capitals"].tolist()}


def test_mentions_keep_their_bounds_in_the_splitters_tokens(tmp_path):
    (tmp_path / "file").write_text("Jean-Luc B-PER\nJr. I-PER\nU.S. B-LOC\n北京 B-LOC\n市 O\n")
    (passage,) = passages_of(tmp_path / "file")
    assert passage.marked() == [(0, 4, "PER"), (5, 8, "LOC"), (9, 10, "LOC")]


def test_inputs_of_raw_text_and_of_a_file_with_columns(tmp_path):
    passages = passages_of(write_corpus(tmp_path / "file", ENGLISH), Columns(pos=2, entity=3))
    features = Features.learnt(passages, "en")
    raw = values(features, *of_text("to JOSE\u0301’s Zoo"))
    assert raw["words"] == ["to", "josé", "'s", "?"]
    assert raw["special"] == ["to", "?", "'s", "?"]
    assert raw["capitals"] == [[0, 0, 0], [1, 0, 1], [0, 0, 0], [1, 1, 0]]
    assert raw["characters"][0][:3] == ["t", "o", "?"]
    assert raw["pos"] == raw["entities"] == ["?"] * 4
    from_file = values(features, next(each for each in passages if each.text.startswith("the")))
    assert (from_file["pos"][:3], from_file["entities"][:3]) == (["X", "NNP", "X"], ["O", "NAME", "O"])


def test_chinese_has_the_segmenters_boundaries_in_training_as_in_raw_text(tmp_path):
    passages = passages_of(write_corpus(tmp_path / "file", CHINESE))
    features = Features.learnt(passages, "zh")
    trained_on = next(each for each in passages if each.text.startswith("上海市"))  # Two words in the file.
    found = values(features, trained_on)["boundaries"]
    assert [each[0] for each in found[:5]] == list("BIEBE")
    assert values(features, of_text(f"好。 {trained_on.text}")[1])["boundaries"] == found


@given(st.lists(st.sampled_from([*"好a1 \u0301👩\0\ud83d𠮷", "\r\n"]) | st.characters()).map("".join))
def test_boundaries_stay_in_place_after_any_characters(before):
    features = Features({"words": [], "special": [], "characters": [], "boundaries": ["B-ns", "E-ns"]})
    assert values(features, of_text(f"{before}，北京")[-1])["boundaries"][-2:] == ["B-ns", "E-ns"]


def test_batches_hold_each_passage_once_with_little_padding():
    lengths = np.array([3, 50, 2, 3, 9])
    encoded = Encoded({"words": np.repeat(np.arange(1, 6), lengths)}, lengths)
    batches = encoded.batches(10)
    assert [each.tolist() for each in batches] == [[2, 0, 3], [4], [1]]
    first = next(encoded.gathered(batches))
    assert np.where(first["mask"], first["words"], UNKNOWN).tolist() == [[3, 3, 0], [1, 1, 1], [4, 4, 4]]
