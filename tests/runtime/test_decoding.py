from hypothesis import given
from hypothesis import strategies as st

from runtime.decoding import decoded


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert decoded(text.encode())[0] == text


def test_plain_letters_name_no_code_page():
    assert decoded(b'{"name": "Ada Vale"}\n' * 1000)[1] == "ascii"
