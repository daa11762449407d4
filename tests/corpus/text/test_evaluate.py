import json

import pytest

from tests.corpus.text.samples import TAGGED, add_tagger, import_dictionary

MENTION, ALL = "strong_typed_mention_match", "strong_typed_all_match"


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write_file


def counts(result):
    """Right, spurious and missed, by language and measure."""
    report = json.loads(result.stdout)
    return {
        language: {name: (each["right"], each["spurious"], each["missed"]) for name, each in measures.items()}
        for language, measures in (report["languages"] | {"all": report["all"]}).items()
    }


def test_a_system_file_is_scored_per_language_with_no_workspace(run, write, home):
    gold = write(
        "gold.tab",
        "LDC\tm1\tAda\tENG_NW_1:0-2\tQ1\tPER\tNAM\t1.0\n"
        "LDC\tm2\tmayor\tENG_NW_1:10-14\tNIL00007\tPER\tNOM\t1.0\n"
        "LDC\tm3\tLima\tSPA_DF_1:0-3\tQ2\tGPE\tNAM\t1.0\n"
        "LDC\tm4\t北京\tCMN_NW_1:0-1\tQ3\tGPE\tNAM\t1.0\n",
    )
    system = write(
        "system.tsv",
        "\ufeffENG_NW_1\t0\t2\tQ9\t0.2\tPER\tq1\t0.8\tper\r\n\r\n"
        "ENG_NW_1\t10\t14\tNIL1\t1\tNOM-PER\t\r\n"
        '"SPA_DF_1"\t0.0\t"3"\t"NIL2"\t1\t"GPE/NAM"\r\n'
        "SPA_DF_2\t0\t3\tQ2\t1\tGPE\r\n",
    )
    found = counts(run("text", "evaluate", gold, "--system", system, "--json"))
    assert {language: (each[MENTION], each[ALL]) for language, each in found.items()} == {
        "en": ((2, 0, 0), (2, 0, 0)),
        "es": ((1, 1, 0), (0, 2, 1)),
        "zh": ((0, 0, 1), (0, 0, 1)),
        "all": ((3, 1, 1), (2, 2, 2)),
    }
    rows = [line.split() for line in run("text", "evaluate", gold, "--system", system).stdout.splitlines()]
    assert ["all", MENTION, "0.750", "0.750", "0.750", "3", "1", "1"] in rows
    assert not home.exists()


def test_the_links_of_2014_are_read_with_their_queries(run, write):
    write("gold.xml", '<kbpentlink><query id="a"><docid>d</docid><beg>4</beg><end>6</end></query></kbpentlink>')
    files = write("gold.tab", "a\tE1\tGPE\n"), "--system", write("system", "d\t4\t6\tE1\t1\tGPE\n")
    assert counts(run("text", "evaluate", *files, "--json"))["all"][ALL] == (1, 0, 0)


def test_documents_are_annotated_and_other_knowledge_bases_are_not_compared(run, write, store, tmp_path):
    import_dictionary(store, tmp_path)
    text = write("texts/ENG_1.xml", '<post author="Bo">Ada King left Oslo</post>')
    lines = "ENG_1\t14\t15\tNIL5\t1\tPER\nENG_1\t18\t25\tQ7259\t1\tPER\nENG_1\t32\t35\tQ1\t1\tLOC\n"
    gold, system = write("gold", lines), tmp_path / "system.tsv"
    found = counts(run("text", "evaluate", gold, "--documents", text.parent, "--json"))
    assert (found["en"][MENTION], found["en"][ALL]) == ((3, 0, 0), (2, 1, 1))
    run("text", "annotate", text, "--language", "en", "--output", system)
    assert counts(run("text", "evaluate", gold, "--system", system, "--json")) == found

    result = run("text", "evaluate", write("gold", lines.replace("Q", "m.0")), "--documents", text.parent, "--json")
    assert counts(result)["en"].keys() == {MENTION, "strong_mention_match"} and "not to QIDs" in result.stderr


def test_conll_files_score_the_tagger_without_a_dictionary(run, write, home):
    gold = write("test", TAGGED.replace("B-NOM-PER", "O").replace("Kim B-NAM-PER", "Kim B-ORG").replace("NAM-", ""))
    assert "catalink text train --language en" in run("text", "evaluate", gold, "--language", "en", code=1).stderr
    add_tagger(home)
    found = counts(run("text", "evaluate", gold, gold, "--language", "en", "--json"))
    assert found["en"] == {MENTION: (4, 4, 2), "strong_mention_match": (6, 2, 0)}


def label(number, span, entity, **more):
    return {"id": number, "span": span, "entity_id": entity, **more}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([label(0, [9, 17], "Q7259"), label(1, [21, 25], "Q585")], (2, 0, 0)),
        ([label(0, [9, 17], "Q1"), label(1, [21, 25], "<NIL>")], (0, 2, 1)),
        ([label(0, [9, 17], "Q7259", optional=True), label(1, [18, 20], "DATETIME", type="DATETIME")], (0, 1, 0)),
        ([label(0, [9, 17], "Q1", optional=True), label(1, [21, 25], "Q585")], (1, 1, 0)),
        (
            [label(0, [9, 25], "Q1"), label(1, [9, 17], "Q7259", parent=0), label(2, [21, 25], "Q585", parent=0)],
            (2, 0, 0),
        ),
        ([label(0, [9, 17], "Q7259"), label(1, [9, 12], "Q1", parent=0), label(2, [21, 25], "Q585")], (2, 0, 0)),
        ([label(0, [9, 25], "Q1"), label(1, [9, 12], "Q2", parent=0), label(2, [13, 17], "Q3", parent=0)], (0, 2, 1)),
    ],
)
def test_elevant_counts_inside_the_span_with_optional_and_nested_labels(run, write, store, tmp_path, labels, expected):
    import_dictionary(store, tmp_path)
    article = {"text": "Oslo 😀.\r\nAda King in Oslo. AT&T", "evaluation_span": [9, 26], "labels": labels}
    result = run("text", "evaluate", write("gold", json.dumps(article)), "--language", "en", "--json")
    assert counts(result)["en"]["strong_link_match"] == expected


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ("", "holds no annotations"),
        ("d\t0\t1\tQ1\nd,2,3,Q1\n", "line 2: expected a document"),
        ("d\t5\t1\tQ1\n", "line 1: the end 1 lies before the start 5"),
        ("d\t0\t1\tQ1\tPER\n", "'PER' is no score"),
        ("d.xml\t0\t1\tQ1\n", "share no document"),
    ],
)
def test_bad_annotations_name_the_cause(run, write, gold, cause):
    system = write("system", "d\t0\t1\tQ1\n")
    assert cause in run("text", "evaluate", write("gold", gold), "--system", system, code=1).stderr


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ("d\t0\t1\tQ1\n", "--documents"),
        ('[\n  {"text": "a", "labels": []}\n]', "JSON Lines, line 1"),
        ('{"text": "a", "labels": []}\n{"text": "a"', "line 2"),
        ('{"text": "a", "labels": [], "more": ' + "[" * 9000, "line 1"),
        (json.dumps({"text": "a", "labels": [label(0, [0, 2], "Q1")]}), "outside the text"),
        (json.dumps({"text": "a", "labels": [label(0, [0, 1], "Q1", parent=0)]}), "parent is missing"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_gold_names_the_cause(run, write, gold, cause):
    assert cause in run("text", "evaluate", write("gold", gold), "--language", "en", code=1).stderr
