import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.decoding import decoded
from runtime.errors import CatalinkError


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert decoded(text.encode())[0] == text


def test_plain_letters_name_no_code_page():
    assert decoded(b'{"name": "Ada Vale"}\n' * 1000)[1] == "ascii"


@pytest.mark.parametrize("name", ["Zoë Müller", "Иван Петров", "张伟"])
def test_one_bad_byte_does_not_spoil_the_other_lines(name):
    content = f"{name}\n".encode() * 3 + "André Gide\n".encode("cp1252")
    with pytest.raises(CatalinkError, match=r"people\.csv: it is in UTF-8, but line 4 is not"):
        decoded(content, "people.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zoë Müller und André Gide in Köln\n", "cp1252"),
        ("Иван Петров и Анна Чехова живут в Москве\n", "cp1251"),
        ("张伟和王芳住在北京，他们都是中学的老师。\n", "gb18030"),
    ],
)
def test_a_code_page_is_not_taken_for_damaged_utf8(text, encoding):
    assert decoded(text.encode(encoding) * 5)[0] == text * 5
