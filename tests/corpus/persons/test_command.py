import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from catalink.cli import main

ROLL = """<TEI><text><body><p>To <persName ref="a">Roger of Hyde</persName> and <persName ref="b">Slater</persName></p>
</body></text><text><body><p>From <persName ref="a">Rogerus de Hide</persName> and John Lee.</p></body></text></TEI>"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roll.xml").write_text(ROLL)
    Path("roll.txt").write_text("1233. Roger of Hyde.\n\nThe corn of Roger of Hyde, and of the same Roger.")


def run(*arguments):
    return CliRunner().invoke(main, ["persons", "--output", "out.csv", *arguments])


def rows():
    return list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))


def test_offsets_count_in_a_plain_file():
    assert run("roll.txt").exit_code == 0
    assert list(rows()[0])[:5] == ["document", "start", "end", "text", "cluster"]
    text = Path("roll.txt").read_bytes().decode()
    found = [(text[int(row["start"]) : int(row["end"])], row["cluster"], row["year"]) for row in rows()]
    assert found == [("Roger of Hyde", "1", "1233")] * 2 + [("Roger", "1", "1233")]
    run("roll.txt", "--once")
    assert len(rows()) == 2


def test_figures_and_curves_against_the_markup():
    result = run("roll.xml", "--gold", "markup", "--json", "--curves", "c.svg", "--itemset", "2", "--texts", "t.jsonl")
    measured = json.loads(result.stdout)
    assert [measured["extraction"][key] for key in ("precision", "recall")] == pytest.approx([2 / 3, 2 / 3])
    assert measured["pairs"]["f"] == 1
    assert "<svg" in Path("c.svg").read_text("utf-8")
    assert json.loads(Path("t.jsonl").read_text().splitlines()[0])["text"].startswith("To Roger")


def test_a_corrected_output_serves_as_gold():
    run("roll.txt")
    Path("gold.csv").write_text(Path("out.csv").read_text().replace(",", ";"))
    measured = json.loads(run("roll.txt", "--gold", "gold.csv", "--json").stdout)
    assert measured["extraction"]["f"] == measured["pairs"]["f"] == 1


def test_the_markup_can_stand_in_for_the_grammar():
    run("roll.xml", "--markup", "--method", "priors", "--threshold", "0.1", "--compare", "surname=soundex")
    assert [(row["surname"], row["cluster"]) for row in rows()] == [("Hyde", "1"), ("Slater", "2"), ("Hide", "3")]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("<TEI><text>Roger</TEI>", ["bad.xml"], "bad.xml is broken XML"),
        (" \n", ["bad.txt"], "the corpus is empty"),
        ("<TEI><teiHeader>Roger</teiHeader></TEI>", ["bad.xml"], "the corpus is empty"),
        ("\0\1\2Roger", ["bad.txt"], "not plain text, TEI or HTML"),
        ("nothing at all", ["bad.txt"], "found no person"),
        ("Roger", ["bad.txt", "--markup"], "the markup names no person"),
        ("Roger", ["bad.txt", "--language", "fr"], "unknown language"),
        ("<p>Roger</p>", ["bad.xml", "--skip", "[["], "no CSS selector"),
        ("Roger", ["bad.txt", "--language", "."], "unknown language"),
        (r"{\rtf1 Times New Roman}", ["bad.rtf"], "not plain text, TEI or HTML"),
        ("<p>Roger</p>", ["bad.xml", "--within", "x|p"], "cannot use the selector"),
        ("<p>Roger</p>", ["bad.xml", "--within", "tei|div"], "that --within and --skip leave"),
        pytest.param("<a>" * 3000, ["bad.xml"], "Excessive depth in document: 2048, line 1", id="deep"),
        ("Roger", ["bad.txt", "--method", "priors", "--compare", "surname=near"], "FIELD=MEASURE"),
    ],
)
def test_bad_input_is_explained_and_the_old_output_stays(content, arguments, message):
    Path(arguments[0]).write_text(content)
    Path("out.csv").write_text("old")
    result = run(*arguments)
    assert (result.exit_code, Path("out.csv").read_text()) == (1, "old")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["roll.txt", "--output", "roll.txt"], "--output would replace roll.txt"),
        ([".", "--texts", "roll.txt"], "--texts would replace roll.txt"),
        (["roll.txt", "--texts", "out.csv"], "need a file each"),
        (["roll.txt", "--output", "out.xlsx"], "written as CSV"),
        (["roll.txt", "--threshold", "nan"], "must be a number"),
    ],
)
def test_wrong_options_lose_no_input(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert Path("roll.txt").read_text().startswith("1233. Roger")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_name_that_is_broken_over_a_line_is_one_name(end):
    Path("roll.txt").write_bytes(f"To William Marshal.{end}{end}From Wil-{end}liam Mar-{end}shal.".encode())
    run("roll.txt")
    assert [(row["forename"], row["surname"], row["cluster"]) for row in rows()] == [("William", "Marshal", "1")] * 2


@pytest.mark.parametrize(
    ("lists", "grammar", "message"),
    [
        ("a = " + "[" * 5000, "", "cannot read own.toml"),
        ("#" * (6 << 20), "", "limit of 5 MB"),
        ("", "start: " + "(" * 2000 + "NAME" + ")" * 2000, "cannot use the grammar"),
        ("", 'start: "Sir" forename\nforename: NAME', "'Sir' would never match"),
        ("", "start: NAMES", "NAMES"),
    ],
    ids=["deep lists", "large lists", "deep grammar", "a word", "an unknown class"],
)
def test_a_fault_in_ones_own_language_is_named(lists, grammar, message):
    Path("own.toml").write_text(lists)
    Path("own.lark").write_text(grammar)
    assert message in run("roll.txt", "--language", "own.toml").stderr
