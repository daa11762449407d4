import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.persons.documents import Document, Mark
from corpus.persons.language import DATA, FIELDS, Language
from corpus.persons.mentions import Corpus
from runtime.errors import CatalinkError

ENGLISH, GERMAN = Language("en"), Language("de")
FINE_ROLL = (
    "Concerning the corn of Roger of Hyde. Order to the sheriff of Oxfordshire to make the king’s advantage without "
    "delay, by the view of law-worthy men, from all of the corn of Roger of Hyde, knight, in Hyde, who is with the "
    "Earl Marshal, and to put in gage etc. all those who he will find threshing that corn and intermeddling with the "
    "land of the same Roger without warrant, to be before the king at his command to answer for it."
)


def found(text, language=None):
    return Corpus([Document("roll", text)], language).found


def fields(mentions):
    return [{name: row[name] for name in FIELDS if row[name]} for row in mentions.to_dict("records")]


def test_the_four_mentions_of_the_fine_roll():
    mentions = found(FINE_ROLL)
    assert list(mentions["text"]) == ["Roger of Hyde", "sheriff of Oxfordshire", "Roger of Hyde, knight", "Roger"]
    assert fields(mentions) == [
        {"forename": "Roger", "article": "of", "surname": "Hyde"},
        {"role": "sheriff", "provenance": "Oxfordshire"},
        {"forename": "Roger", "article": "of", "surname": "Hyde", "role": "knight"},
        {"forename": "Roger"},
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("to Mr. Carkesse, desiring", "title=Mr|surname=Carkesse"),
        ("to Master Bernat de Lormont", "title=Master|forename=Bernat|article=de|surname=Lormont"),
        ("to Mr Lister of Alderton", "title=Mr|surname=Lister|provenance=Alderton"),
        ("by King Henry III at", "title=King|forename=Henry|regnal_number=III"),
        ("to William de la Pole of Hull", "forename=William|article=de la|surname=Pole|provenance=Hull"),
        ("to Wihiam\nCarver", "forename=Wihiam|surname=Carver"),
        ("made by hew bramcote &", "forename=hew|surname=bramcote"),
        ("per Willelmum Oldacre et", "forename=Willelmum|surname=Oldacre"),
        ("und Herzog Rudolf IV. verbietet", "title=Herzog|forename=Rudolf|regnal_number=IV."),
        ("mit hern Jacoben dem Kastner", "title=hern|forename=Jacoben|article=dem|surname=Kastner"),
        ("und Jorig der Vo/egler ze Wienn", "forename=Jorig|article=der|surname=Vo/egler|provenance=Wienn"),
        ("und Anna, seine Hausfrau, verkaufen", "forename=Anna|role=Hausfrau"),
    ],
)
def test_segments(text, expected):
    language = GERMAN if text.startswith(("und", "mit")) else ENGLISH
    assert fields(found(text, language)) == [dict(part.split("=") for part in expected.split("|"))]


@pytest.mark.parametrize("text", ["on St John's day he will mark the Countie of Surrey", "und dacz sand Stephan"])
def test_saints_and_ordinary_words_are_no_persons(text):
    assert found(text).empty


def test_a_surname_stands_alone_once_it_is_known():
    assert list(found("Peter Ashcrofte came. Then Ashcrofte left for London.")["text"]) == [
        "Peter Ashcrofte",
        "Ashcrofte",
    ]


def test_spellings_and_cases_share_a_standard_form():
    assert set(GERMAN.standard("forename", ["Hannsen", "Jans", "Johann"])) == {"johann"}
    assert len(set(GERMAN.standard("surname", ["Würffels", "Wurfel", "Wu/erfel"]))) == 1
    assert list(ENGLISH.standard("forename", ["Iohannem", "", "Rychard"])) == ["john", "", "richard"]


def test_marks_are_segmented_by_the_grammar_or_taken_as_surnames():
    document = Document("roll", "To Roger of Hyde and Slater", marks=[Mark(3, 16, ""), Mark(21, 27, "")])
    assert list(Corpus([document]).marked()["surname"]) == ["Hyde", "Slater"]


def test_a_historian_can_change_the_lists_and_the_grammar(tmp_path):
    shutil.copy(DATA / "english.lark", tmp_path / "own.lark")
    (tmp_path / "own.toml").write_text((DATA / "english.toml").read_text("utf-8").replace("Aaron", "Uhtred"), "utf-8")
    own = Language(str(tmp_path / "own.toml"))
    assert found("to Uhtred", ENGLISH).empty
    assert list(found("to Uhtred", own)["forename"]) == ["Uhtred"]
    (tmp_path / "own.lark").write_text("start: FORENAME NO_SUCH_LIST")
    with pytest.raises(CatalinkError, match=r"own\.lark.*NO_SUCH_LIST"):
        found("to Uhtred", own)


def test_long_runs_of_noise_are_passed_over():
    noise = "Sir " * 3000 + "de " * 3000 + "Xy-" * 3000 + "l" * 250_000
    assert found(f"{noise} and Roger of Hyde", ENGLISH)["text"].iloc[-1] == "Roger of Hyde"


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["John", "de", "Sir", ",", "Hyde", "knight", "IV", "\n"]) | st.text(max_size=4)))
def test_mentions_are_stretches_of_the_text_that_do_not_overlap(words):
    text, reached = " ".join(words), 0
    for mention in found(text, ENGLISH).itertuples():
        assert reached <= mention.start < mention.end
        assert text[mention.start : mention.end] == mention.text
        reached = mention.end
