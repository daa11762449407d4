import gzip
import json

import pytest
from click.testing import CliRunner

from catalink.cli import main
from corpus.text.annotating import Annotator
from corpus.text.documents import LARGEST_DOCUMENT
from tests.corpus.text.samples import add_tagger, import_dictionary

ADA = {"text": "Ada King", "type": "PER", "title": "Ada King", "qid": "Q7259", "identifiers": {"imdb": ["nm0000007"]}}


@pytest.fixture
def annotate(store, tmp_path, run):
    import_dictionary(store, tmp_path)

    def annotate_file(content, *options, name="news.txt", language="en", code=0):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return run("text", "annotate", tmp_path / name, "--language", language, *options, code=code)

    return annotate_file


def places(result):
    return [(each["start"], each["end"], each["text"]) for each in json.loads(result.stdout)]


def test_a_mention_has_its_page_item_and_identifiers(annotate):
    ada, city = json.loads(annotate("Ada King saw New York.", "--json", language="EN").stdout)
    assert 0 < ada.pop("score") <= 1 and ada == ADA | {"start": 0, "end": 8, "document": "news"}
    assert (city["title"], city["qid"], city["identifiers"]) == ("New York", None, {})
    table = annotate("Ada King saw New York.").stdout.splitlines()
    assert table[0].split() == ["start", "end", "text", "type", "title", "qid", "score", "identifiers"]
    assert table[2].split()[-2:] == ["imdb", "nm0000007"] and len(table) == 4


@pytest.mark.parametrize(
    "before", ["", "\ufeff", "👩🏽‍🚀 ", "Jose\u0301 ", "one\r\n\r\ntwo\r", "\ufeff😀\r\n", "\x0c\u2028"]
)
def test_offsets_count_the_files_code_points(annotate, before):
    start = len(before)
    expected = [(start, start + 8, "Ada King"), (start + 14, start + 18, "Oslo")]
    assert places(annotate(f"{before}Ada King\r\nsaw Oslo.", "--json")) == expected


@pytest.mark.parametrize(
    "content", ["é Oslo".encode("utf-16"), "é Oslo".encode("cp1252"), gzip.compress("é Oslo".encode())]
)
def test_other_encodings_and_compression_change_nothing(annotate, content):
    assert places(annotate(content, "--json")) == [(2, 6, "Oslo")]


@pytest.mark.parametrize("content", ["", "\ufeff", " \r\n", "<doc/>"])
def test_no_text_is_no_mentions(annotate, content):
    assert places(annotate(content, "--json")) == []


def test_min_score_withholds_a_link_with_its_identifiers(annotate):
    (ada,) = json.loads(annotate("Ada King", "--json", "--min-score", "0.99").stdout)
    assert (ada["title"], ada["qid"], ada["identifiers"]) == (None, None, {})


def test_authors_are_unlinked_persons_and_markup_is_not_text(annotate):
    post = '<doc id="New York"><post author="Oslo">\r\nAT&amp;T <a href="/Ada King">in Oslo</a></post></doc>'
    found = json.loads(annotate(post, "--json").stdout)
    assert [(post[each["start"] : each["end"]], each["type"], each["qid"]) for each in found] == [
        ("Oslo", "PER", None),
        ("AT&amp;T", "ORG", "Q35476"),
        ("Oslo", "LOC", "Q585"),
    ]


def test_neleval_gets_inclusive_ends_and_nil_clusters_across_files(annotate, tmp_path):
    (other := tmp_path / "ENG_DF.0052.xml").write_text('<post author="bo"/><post author="Cy"/>')
    annotate('<post author="Bo">Oslo, New York</post>', other, "--output", tmp_path / "out.tsv", "--linker", "frequent")
    rows = [line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines()]
    assert [row[:4] + row[5:] for row in rows] == [
        ["news", "14", "15", "NIL0001", "PER"],
        ["news", "18", "21", "Q585", "LOC"],
        ["news", "24", "31", "wikipedia:New_York", "LOC"],
        ["ENG_DF.0052", "14", "15", "NIL0001", "PER"],
        ["ENG_DF.0052", "33", "34", "NIL0002", "PER"],
    ]


def test_standard_input_keeps_its_line_ends(annotate):
    result = CliRunner().invoke(main, ["text", "annotate", "-", "--language", "en", "--json"], input=b"\r\n\r\nOslo")
    assert places(result) == [(4, 8, "Oslo")]


def test_a_trained_tagger_takes_over_from_the_dictionary(store, home, tmp_path):
    import_dictionary(store, tmp_path)
    before = Annotator(store, "en")
    assert before.is_current()
    add_tagger(home)
    assert not before.is_current()
    found = Annotator(store, "en").annotate('<post author="Bo">The mayor met Kim. Ada King flew to Oslo.</post>')
    assert [(each.text, each.type, each.qid) for each in found] == [
        ("Bo", "NAM-PER", None),
        ("mayor", "NOM-PER", None),
        ("Kim", "NAM-PER", None),
        ("Ada King", "NAM-PER", "Q7259"),
        ("Oslo", "NAM-GPE", "Q585"),
    ]


def test_bad_input_names_the_fix_and_loses_nothing(annotate, tmp_path):
    assert "importer import wikipedia --language es" in annotate("Oslo", language="es", code=1).stderr
    assert "such as en, es or zh" in annotate("Oslo", language="English", code=1).stderr
    assert "overwrite" in annotate("Oslo", "--output", tmp_path / "news.txt", code=2).stderr
    (tmp_path / "news.xml").touch()
    assert "both be the document news" in annotate("Oslo", tmp_path / "news.xml", code=1).stderr
    (output := tmp_path / "out.json").write_text("kept")
    bomb = gzip.compress(b" " * (LARGEST_DOCUMENT + 1))
    for content, cause in ((bomb, "limit of 5 MB"), (bomb[:50], "cut off"), (b"%PDF-1.7", "no plain text")):
        assert cause in annotate(content, "--output", output, code=1).stderr
    assert output.read_text() == "kept"
