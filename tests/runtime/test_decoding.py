import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.decoding import decoded


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert decoded(text.encode()) == text


def test_plain_letters_get_no_note(capsys):
    decoded(b'{"name": "Ada Vale"}\n' * 1000, "people.jsonl")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zoë Müller und André Gide in Köln\n", "cp1252"),
        ("Иван Петров и Анна Чехова живут в Москве\n", "cp1251"),
        ("张伟和王芳住在北京，他们都是中学的老师。\n", "gb18030"),
    ],
)
def test_a_code_page_is_read_and_named(text, encoding, capsys):
    assert decoded(text.encode(encoding) * 5, "people.csv") == text * 5
    assert "people.csv is not in UTF-8, and was read as" in capsys.readouterr().err
