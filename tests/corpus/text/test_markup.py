import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.text.markup import RunningText
from corpus.text.mentions import Mention


def placed(document, name):
    running = RunningText(document)
    start = running.text.index(name)
    found = running.in_document(Mention(start, start + len(name), name))
    assert document[found.start : found.end] == found.text
    return found.start, found.text


@pytest.mark.parametrize(
    "text", ["a < b & c > d", "Write to <Ada Vale> or <ada@example.org>", "AT&amp;T", "<Paris>", ""]
)
def test_text_without_markup_is_left_alone(text):
    assert RunningText(text).text == text


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ('<post author="Ada" id="Paris">Hi</post>', ["Hi"]),
        ('<?xml version="1.0"?><!DOCTYPE Paris><!-- <b>Rome</b> --><p>Hi<br/>there</p>', ["Hi", "there"]),
        ("See <a href=\"/x?a>b\" title='Paris'>th</a>is", ["See", "this"]),
        ("<style>p { Paris }</style><SCRIPT>if (a < Rome) {}</SCRIPT><script/>Hi</p>", ["Hi"]),
        (
            "<p><![CDATA[Hi]]> 1 < 2 &lt;b&gt; &#x1F600;&#233;&nonsense;</p>",
            ["Hi", "1", "<", "2", "<b>", "😀é&nonsense;"],
        ),
        ("\ufeff<p\r\n  class=Paris>Hi</p><!-- Rome", ["Hi"]),
    ],
)
def test_markup_is_no_text(document, words):
    assert RunningText(document).text.split() == words


@pytest.mark.parametrize(
    ("document", "name", "expected"),
    [
        ("\ufeff😀 Ada", "Ada", (3, "Ada")),
        ("<p>\r\n😀&amp; Ada</p>", "Ada", (12, "Ada")),
        ("<p>by AT&amp;T.</p>", "AT&T", (6, "AT&amp;T")),
        ("<p>&Eacute;mile Zol&#225;</p>", "Émile Zolá", (3, "&Eacute;mile Zol&#225;")),
        ("<p><b>Ada</b></p>", "Ada", (6, "Ada")),
        ("<p><b>Ada</b> Lovelace</p>", "Ada Lovelace", (14, "Lovelace")),
    ],
)
def test_a_mention_gets_its_place_in_the_document(document, name, expected):
    assert placed(document, name) == expected


def test_authors_are_found_in_tags_only():
    document = """😀<post id="1" author=" Ada Vale ">author="Not Me"<quote orig_author="Bo" title=" author='No'">
        </quote></post><POST AUTHOR = '李明'/><post author=""><!-- <post author="Gone"> -->"""
    authors = RunningText(document).authors
    assert [document[each.start : each.end] for each in authors] == ["Ada Vale", "李明"] == [a.text for a in authors]


PIECES = [
    "<p>",
    "</p>",
    "<b>",
    "</b>",
    '<a x="y>z">',
    "<!--",
    "-->",
    "&amp;",
    "&#0;",
    "&#1;",
    "<",
    ">",
    '"',
    " ",
    "\r\n",
    "😀",
]


@given(st.lists(st.sampled_from([*PIECES, "Ada", "Bo"])))
def test_every_word_of_the_text_is_found_again_in_the_document(pieces):
    running = RunningText(document := "".join(pieces))
    for word in re.finditer("Ada|Bo", running.text):
        found = running.in_document(Mention(*word.span(), word[0]))
        assert document[found.start : found.end] == word[0]


@pytest.mark.parametrize("piece", ["<a ", '<a b="', "<!--", "<script>", "<?", "&a", "<a" + " " * 50, "= "])
def test_unclosed_markup_takes_no_quadratic_time(piece):
    assert "Ada" in RunningText("<p>Ada</p><a " + piece * 50_000).text
