import re
import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from records import names
from records.readings import readings
from records.scripts import HAN, HANGUL, JAPANESE, SCRIPTS, scripts_of
from records.sounds import skeletons

TEXTS = st.lists(st.text(max_size=25), max_size=8)


def fold(*texts):
    return names.fold(pa.array(texts, pa.string())).to_pylist()


@pytest.mark.parametrize(
    ("name", "folded"),
    [
        ("The Who", "the who"),
        ("M.I.A.", "m i a"),
        ("X", "x"),
        ("!!!", "!!!"),
        ("! ! !", "!!!"),
        ("İlhan", "ilhan"),
        ("ılgaz", "ilgaz"),
        ("Nguyễn", "nguyen"),
        ("Müller", "muller"),
        ("Dvor\u030ca\u0301k", "dvorak"),
        ("Li Na", "li na"),
        ("He Ping", "he ping"),
        ("\u200eLi\u200f Na\u202c", "li na"),
        ("Jo\u00adhann", "johann"),
        ("  Jean-Luc\u00a0Godard\t", "jean luc godard"),
        ("O’Hara", "ohara"),
        ("Simon & Garfunkel", "simon and garfunkel"),
        ("Hafiz Fətullayev", "hafiz fatullayev"),
        ("Чайковский", "chaykovskiy"),
        ("ショーン・フォード", "shon fodo"),
        ("阿瑟·佩恩", "ase peien"),
        ("\u200e", ""),
    ],
)
def test_folding(name, folded):
    assert fold(name) == [folded]


def test_names_without_letters_stay_apart():
    assert len(set(fold("!!!", "???", "†††", "+/-", "..."))) == 5


def test_a_name_is_cut_at_the_limit():
    assert len(fold("ab " * 400_000)[0]) < names.LONGEST_NAME


@pytest.mark.parametrize(
    ("name", "bare"),
    [
        ("Cream (2)", "Cream"),
        ("Heat (1995 film)", "Heat"),
        ("(hed) p.e.", "(hed) p.e."),
        ("( )", "( )"),
        ("f(x)", "f(x)"),
    ],
)
def test_qualifiers(name, bare):
    assert names.without_qualifier(pa.array([name])).to_pylist() == [bare]


def test_stop_words_go_unless_nothing_else_is_left():
    tokens = names.split_names(pa.array(["The Who", "The The", "A"]))
    assert tokens.telling().joined().to_pylist() == ["who", "the the", "a"]


def test_homophones_differ_as_written():
    assert fold("王伟") == fold("王薇")
    written = names.as_written(pa.array(["王伟", "王薇", "DVOR\u030cA\u0301K\u200e", "Dvořák"])).to_pylist()
    assert written[0] != written[1] and written[2] == written[3]


@given(TEXTS)
def test_a_name_folds_alike_whatever_stands_beside_it(texts):
    assert fold(*texts) == [fold(text)[0] for text in texts]


@given(TEXTS)
def test_folded_names_are_plain_words_or_one_symbol_token(texts):
    for text, folded in zip(texts, fold(*texts), strict=True):
        assert re.fullmatch(r"[a-z0-9]+( [a-z0-9]+)*|[^ ]*", folded)
        assert folded or not any(unicodedata.category(char)[0] in "LNPS" for char in text)


@given(st.text(st.characters(categories=["Ll", "Lu"], max_codepoint=0x4FF), min_size=1, max_size=12))
def test_composition_and_direction_marks_change_nothing(text):
    assert fold(unicodedata.normalize("NFD", text)) == fold(text) == fold(f"\u200f{text}\u200e")


@pytest.mark.parametrize("pair", [("christopher", "kristofer"), ("mohammed", "mhmd"), ("tchaikovsky", "chaykovskiy")])
def test_spellings_of_one_sound_share_a_skeleton(pair):
    first, second, other = skeletons(pa.array([*pair, "smith"])).to_pylist()
    assert first == second != other


def test_scripts():
    found = scripts_of(pa.array(["Dvořák", "!!!", "Чехов", "加藤たか子", "ショーン", "김태용", "שלום", "ሰላም"]))
    assert [SCRIPTS[n] for n in found] == ["Latin", "Latin", "Cyrillic", "Han", "Kana", "Hangul", "Hebrew", "Other"]


def test_readings():
    assert ("クロサワ アキラ", JAPANESE) in readings("黒澤明", HAN)
    assert ("张 艺谋", HAN) in readings("张艺谋", HAN)
    assert readings("김태용", HANGUL) == [("김 태용", HANGUL), ("김 태 용", HANGUL)]
    assert readings("Чехов", "Cyrillic") == []
