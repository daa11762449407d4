import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from records.text_keys import LONGEST_NAME, code_point_offsets, name_keys, tokens_of, tokens_of_column


def key(text, loose=False):
    return name_keys(pa.array([text]), loose)[0][0]


def pieces(text):
    tokens = tokens_of(text)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def test_tokens_are_words_ideographs_and_signs_with_their_marks():
    assert pieces("\u0301Jose\u0301's 柏林2\r\n❤️!") == ["Jose\u0301", "'", "s", "柏", "林", "2", "❤️", "!"]


@pytest.mark.parametrize(
    ("one", "other"),
    [("O’Brien", "O'Brien"), ("a–b", "a - b"), ("New\xa0York", "New\r\n York"), ("ＩＢＭ", "IBM"), ("德國", "德国")],
)
def test_spellings_of_one_name_have_one_key(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(("one", "other"), [("US", "us"), ("Berlín", "Berlin"), ("éa", "eá")])
def test_only_loose_keys_disregard_case_and_accents(one, other):
    assert key(one) != key(other) and key(one, loose=True) == key(other, loose=True)


def test_order_and_spaces_matter_and_a_long_name_has_no_key():
    assert len({key(text) for text in ("ab c", "a bc", "abc", "c ab", "ba c", "a", "a a")}) == 7
    assert key("a " * LONGEST_NAME) and not key("a " * (LONGEST_NAME + 1)) and not key(" ")


@given(st.text() | st.text("eé\u0301\u0323ǟ한ᄒ\u1161がか\u3099 ≠Å"))
def test_nfc_and_nfd_give_the_same_keys(text):
    composed, decomposed = (tokens_of(unicodedata.normalize(form, text)).keys for form in ("NFC", "NFD"))
    assert composed.tolist() == decomposed.tolist()


@given(st.lists(st.text()))
def test_a_column_gives_the_keys_of_its_texts_and_offsets_cut_them_out(texts):
    keys, sizes = tokens_of_column(pa.array(texts, pa.string()))
    assert sizes.tolist() == [len(pieces(text)) for text in texts]
    assert keys.tolist() == [tokens_of(piece).keys.item() for text in texts for piece in pieces(text)]


def test_a_column_longer_than_a_piece():
    keys, sizes = tokens_of_column(pa.array(["ab " * 50_000, "", "ab ab"] * 2))
    assert sizes.tolist() == [50_000, 0, 2] * 2 and set(keys) == set(tokens_of("ab").keys)


def test_byte_offsets_become_code_points():
    assert code_point_offsets("é😀a", pa.array([0, 2, 6, 7]).to_numpy()).tolist() == [0, 1, 2, 3]
