import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.text.tagging import conll
from corpus.text.tagging.conll import Columns, read_conll
from corpus.text.tagging.tags import tags_of
from runtime.errors import CatalinkError

TOKENS = ["Ada", "King", "saw", "Oslo", "Norway", "'s", "#", "."]
IOB2 = ["B-PER", "I-PER", "O", "B-LOC", "B-LOC", "O", "O", "O"]


@pytest.fixture
def read(tmp_path):
    def read_content(content, **columns):
        path = tmp_path / "sentences"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_conll(path, Columns(**columns))

    return read_content


def rows(layout="{token} {tag}", tags=IOB2, tokens=TOKENS):
    return "".join(
        layout.format(token=token, tag=tag, zero=at, one=at + 1) + "\n"
        for at, (token, tag) in enumerate(zip(tokens, tags, strict=True))
    )


def marked(sentence):
    return [(sentence.text[each.start : each.end], each.type) for each in sentence.mentions]


@pytest.mark.parametrize(
    "content",
    [
        rows(),
        "-DOCSTART- -X- -X- O\n\n" + rows("{token} NNP I-NP {tag}"),
        "# newdoc id = 1\n# sent_id = 1\n" + rows("{one}\t{token}\t{tag}\t-\tsam"),
        rows("{zero}\t{token}\t{tag}"),
        rows("\t{one}.0\t{token}\t{tag}"),
        rows('"{one}"\t"{token}"\t"{tag}"'),
        rows("en:{token}\t{tag}"),
        "token\tner_tag\n" + rows("{token}\t{tag}\t") + "\t\t\n",
        "My corpus\n\n" + rows("{token}\t{tag}"),
        rows("  {token}    {tag} "),
        rows(tags=["I-PER", "I-PER", "O", "I-LOC", "B-LOC", "O", "O", "O"]),
        rows(tags=["B-PER", "E-PER", "O", "S-LOC", "S-LOC", "O", "O", "O"]),
        rows(tags=["B_PER", "L_PER", "O", "U_LOC", "u-loc", "o", "O", "O"]),
        rows().replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(rows().encode("utf-8-sig"), mtime=0),
    ],
)
def test_layouts_and_schemes_read_alike(read, content):
    (sentence,) = read(content)
    assert (sentence.tokens, sentence.tags, sentence.text) == (TOKENS, IOB2, "Ada King saw Oslo Norway's #.")
    assert marked(sentence) == [("Ada King", "PER"), ("Oslo", "LOC"), ("Norway", "LOC")]


def test_text_is_the_comments_where_that_fits_and_chinese_has_no_spaces(read):
    content = (
        "# text = Al-Zaman\nAl B-ORG\n- I-ORG\nZaman I-ORG\n\n# text = other\n在 O\n北京 B-NAM-GPE\n市 I-NAM-GPE\n。 O"
    )
    first, second = read(content)
    assert (marked(first), marked(second)) == ([("Al-Zaman", "ORG")], [("北京市", "NAM-GPE")])
    assert second.text == "在北京市。"


@pytest.mark.parametrize("layout", ["{one}\t{token}\t{tag}", "{zero}\t{token}\t{tag}\n"])
def test_numbers_that_start_again_part_sentences_whatever_the_empty_lines(read, layout):
    assert [each.tokens for each in read(rows(layout) * 2)] == [TOKENS, TOKENS]


def test_numbers_that_run_on_leave_it_to_the_empty_lines(read):
    assert [each.text for each in read("1 Ada B-PER\n2 left O\n\n3 Go O")] == ["Ada left", "Go"]


def test_tags_without_prefixes(read):
    (sentence,) = read(rows(tags=["PERSON", "PERSON", "O", "CITY", "COUNTRY", "O", "O", "O"]))
    assert marked(sentence) == [("Ada King", "PERSON"), ("Oslo", "CITY"), ("Norway", "COUNTRY")]


def test_stray_tags_are_repaired_and_shown(read, capsys):
    (sentence,) = read(rows(tags=["B-PER", "PER", "B-O", *IOB2[3:]]) + "lonely\n")
    assert sentence.tags == IOB2
    shown = capsys.readouterr().err
    assert all(each in shown for each in ("PER read as I-PER: 1", "B-O read as O: 1", "no token or no tag: 1"))


def test_named_columns(read):
    (sentence,) = read(rows("{tag} NN B-X {token}"), token=4, pos=2, entity=3)
    assert (sentence.tokens, sentence.tags, sentence.pos, sentence.entities) == (TOKENS, IOB2, ["NN"] * 8, ["B-X"] * 8)


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", {}, "holds no sentences"),
        ("Ada King saw Oslo.\n", {}, "no column of tags"),
        (rows("{token} {tag} {tag}"), {}, "columns 2, 3; choose one with --tag-column"),
        (rows(), {"pos": 5}, "has 2 columns"),
        (gzip.compress(rows().encode(), mtime=0)[:-12], {}, "cut off"),
        (rows() * 100, {}, "over the limit"),
    ],
    ids=range(6),
)
def test_refusals(read, monkeypatch, content, columns, message):
    monkeypatch.setattr(conll, "LARGEST_FILE", 1000)
    with pytest.raises(CatalinkError, match=message):
        read(content, **columns)


_WORDS = st.lists(st.text("aÉ9#.(中👩\u0301'", min_size=1, max_size=4), min_size=1, max_size=3)
_PHRASES = st.lists(st.tuples(_WORDS, st.sampled_from(["", "PER", "NOM-GPE"])), min_size=1, max_size=5)


@given(
    st.lists(_PHRASES, min_size=1, max_size=3),
    st.booleans(),
    st.sampled_from(["{token} {tag}", "{one}\t{token}\t{tag}"]),
)
def test_what_is_written_is_read_back(tmp_path_factory, sentences, marks_ends, layout):
    blocks = []
    for phrases in sentences:
        tokens, spans = [], []
        for words, kind in phrases:
            spans += [(len(tokens), len(tokens) + len(words) - 1, kind)] if kind else []
            tokens += words
        blocks.append(rows(layout, tags_of(spans, len(tokens), marks_ends), tokens))
    path = tmp_path_factory.getbasetemp() / "written.conll"
    path.write_text("\n".join([*blocks, rows(layout)]), encoding="utf-8")
    found = [[(text.replace(" ", ""), kind) for text, kind in marked(each)] for each in read_conll(path)[:-1]]
    assert found == [[("".join(words), kind) for words, kind in phrases if kind] for phrases in sentences]
