import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from corpus.text.linking import spotting
from corpus.text.linking.linker import imported_languages, open_linker
from corpus.text.mentions import Mention
from runtime.errors import CatalinkError
from tests.importer.wikipedia_samples import import_pages

PAGES = {
    "Paris": "{{Short description|Capital of France}}{{Infobox settlement}}'''Paris''' is in [[France]].",
    "Paris, Texas": "{{Infobox settlement}}'''Paris''' is a town.",
    "France": "{{Infobox country}}'''France''' ({{IPA|f}}) is a country. Its capital is [[Paris]]. It has [[water]].",
    "Frédéric Chopin": "'''Chopin''' {{IPA|c}}, a Pole, was a composer. He lived in [[Paris]].[[Category:1810 births]]",
    "Chopin (film)": "{{Infobox film}}A film.",
    "Last Tango in Paris": "{{Infobox film}}A film.",
    "Ada Lovelace": "{{Infobox person}}She never saw [[Paris, Texas|Paris]].",
    "Lovelace": "A town.{{Infobox settlement}}",
    "World Health Organization": "{{Infobox organization}}An agency.",
    "Water": "'''Water''' is wet. Most water is salt water.",
    "City of Light": "#REDIRECT [[Paris]]",
}
QIDS = {"Paris": "Q90", "France": "Q142", "Frédéric Chopin": "Q1268", "Ada Lovelace": "Q7259"}


@pytest.fixture
def linker(store, tmp_path):
    import_pages(store, tmp_path, PAGES, QIDS)
    return open_linker(store, "en")


def annotated(linker, text):
    mentions = linker.link(text, linker.spot(text))
    assert all(text[each.start : each.end] == each.text and 0 <= each.score <= 1 for each in mentions)
    return [(each.text, each.type, each.title, each.qid) for each in mentions]


def mention(text, written, kind=None, after=0):
    start = text.index(written, after)
    return Mention(start, start + len(written), written, kind)


def test_titles_redirects_and_anchors_are_names(linker):
    assert annotated(linker, "Ada Lovelace left the City of Light, France.") == [
        ("Ada Lovelace", "PER", "Ada Lovelace", "Q7259"),
        ("City of Light", "LOC", "Paris", "Q90"),
        ("France", "LOC", "France", "Q142"),
    ]


@pytest.mark.parametrize(
    "text", ["", " \r\n", "\u0301", "Water is water.", "Last Tango in Paris", "Parisian", "\ud83d"]
)
def test_common_nouns_works_and_parts_of_words_are_no_mentions(linker, text):
    assert annotated(linker, text) == []


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_offsets_hold_through_emoji_marks_and_crlf(linker, form):
    name = unicodedata.normalize(form, "Frédéric\r\nChopin")
    assert annotated(linker, f"👩‍👩‍👧 e\u0301\u0323\r\n🇫🇷{name}😀 \ud83d Paris") == [
        (name, "PER", "Frédéric Chopin", "Q1268"),
        ("Paris", "LOC", "Paris", "Q90"),
    ]


def test_a_name_does_not_span_two_paragraphs(linker):
    assert [found[0] for found in annotated(linker, "Ada\r\n\r\nLovelace")] == ["Lovelace"]


def test_given_mentions_keep_their_type_and_order_and_match_in_any_case(linker):
    text = "FREDERIC CHOPIN met Zork in paris"
    given = [mention(text, "paris", "GPE"), mention(text, "Zork", "PER"), mention(text, "FREDERIC CHOPIN")]
    assert [(each.type, each.title, each.qid) for each in linker.link(text, given)] == [
        ("GPE", "Paris", "Q90"),
        ("PER", None, None),
        ("PER", "Frédéric Chopin", "Q1268"),
    ]


def test_spanish(store, tmp_path):
    pages = {
        "Berlín": "{{Ficha de entidad subnacional}}Capital de [[Alemania]].",
        "Alemania": "Un país.[[Categoría:Países de Europa]]",
    }
    import_pages(store, tmp_path, pages, {"Berlín": "Q64"}, "es")
    assert annotated(open_linker(store, "ES"), "¿Berlín, Alemania?") == [
        ("Berlín", "LOC", "Berlín", "Q64"),
        ("Alemania", "LOC", "Alemania", None),
    ]


def test_chinese_needs_no_spaces_and_takes_either_script(store, tmp_path):
    pages = {
        "柏林": "柏林是[[德國]]的首都。[[Category:德国城市]]",
        "德国": "首都是[[柏林]]。",
        "德國": "#REDIRECT [[德国]]",
    }
    import_pages(store, tmp_path, pages, {"柏林": "Q64", "德国": "Q183"}, "zh")
    assert annotated(open_linker(store, "zh"), "😀他从柏林到德國和德国。") == [
        ("柏林", "LOC", "柏林", "Q64"),
        ("德國", None, "德国", "Q183"),
        ("德国", None, "德国", "Q183"),
    ]


def test_a_summary_is_the_short_description_or_the_first_sentence(linker):
    assert [linker.summary(title) for title in ("Frédéric Chopin", "Paris", "France", "Nowhere", "")] == [
        "Chopin, a Pole, was a composer.",
        "Capital of France",
        "France is a country.",
        None,
        None,
    ]


def test_a_replaced_dictionary_is_noticed_and_stays_readable(linker, store, tmp_path):
    assert linker.is_current()
    import_pages(store, tmp_path, {"Rome": "A city."})
    assert not linker.is_current()
    assert annotated(linker, "Paris") == [("Paris", "LOC", "Paris", "Q90")]
    assert annotated(open_linker(store, "en"), "Paris") == []


def test_threads_share_a_linker(linker):
    texts = [f"{chr(0x400 + number)} Paris and Ada Lovelace" for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: annotated(linker, text), texts)) == [annotated(linker, texts[0])] * 16


@pytest.mark.parametrize("language", ["es", "../en", "english!", ""])
def test_a_missing_dictionary_or_a_bad_code_names_the_command(linker, store, language):
    assert imported_languages(store) == ["en"]
    with pytest.raises(CatalinkError, match="importer import wikipedia --language"):
        open_linker(store, language)


def test_a_code_with_a_region_points_to_its_language(linker, store):
    with pytest.raises(CatalinkError, match="give --language en,"):
        open_linker(store, "en_US")


def test_a_surname_and_an_acronym_are_spotted_and_follow_their_full_names(linker):
    found = annotated(linker, "Ada Lovelace left the World Health Organization. Lovelace misses the WHO.")
    assert [(text, title) for text, _, title, _ in found[2:]] == [
        ("Lovelace", "Ada Lovelace"),
        ("WHO", "World Health Organization"),
    ]
    assert annotated(linker, "Lovelace misses the WHO.") == [("Lovelace", "LOC", "Lovelace", None)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("We met Paris Hilton and Anatole France.", []),
        ("Visit Paris. In France I met Countess Ada Lovelace.", ["Paris", "France", "Ada Lovelace"]),
        ("Paris France", ["Paris", "France"]),
    ],
)
def test_a_part_of_an_unknown_name_is_no_mention(linker, text, names):
    assert [each.text for each in linker.spot(text)] == names


def test_with_too_few_links_a_fixed_rule_weighs_the_context_and_that_is_said(linker, store, capsys):
    frequent, _ = open_linker(store, "en", "frequent"), open_linker(store, "en")
    assert "a fixed rule" in capsys.readouterr().err
    assert linker.candidates([Mention(0, 5, "Paris")]) == [["Paris", "Paris, Texas"]]
    texts = "Paris is a town in Texas.", "Paris", "Paris is a fine town."
    assert [annotated(linker, text)[0][2] for text in texts] == ["Paris, Texas", "Paris", "Paris"]
    assert annotated(frequent, texts[0])[0][2] == "Paris"


def test_a_link_under_the_least_score_is_withheld(linker, store):
    given = [Mention(0, 5, "Paris")]
    (linked,), (withheld,) = (each.link("Paris", given) for each in (linker, open_linker(store, "en", min_score=0.9)))
    assert (linked.qid, withheld.qid, withheld.title) == ("Q90", None, None)
    assert withheld.score == pytest.approx(1 - linked.score)


@pytest.mark.parametrize(
    ("name", "kind", "title"),
    [("Paris", "NAM-PER", None), ("Paris", "ORG", "Paris"), ("Ada Lovelace", "LOC", "Ada Lovelace")],
)
def test_a_taggers_type_rules_out_pages_for_a_single_word(linker, name, kind, title):
    assert linker.link(name, [mention(name, name, kind)])[0].title == title


def test_short_forms_of_pages_without_a_type_and_of_two_surnames(store, tmp_path):
    names = "Barack Obama", "Obama, Fukui", "Angela Merkel", "Air France", "France", "South Africa"
    import_pages(store, tmp_path, dict.fromkeys(names, "Text.") | {"Gabriel García Márquez": "{{Infobox person}}"})
    text = (
        "Barack Obama, Angela Merkel, Air France, South Africa, Gabriel García Márquez. "
        "Obama, Merkel, France, Africa, García Márquez."
    )
    found = [title for _, _, title, _ in annotated(open_linker(store, "en"), text)]
    assert found[5:] == ["Barack Obama", "Angela Merkel", "France", "Gabriel García Márquez"]


def test_a_large_vocabulary_tells_a_first_name_from_a_sentences_first_word(linker, monkeypatch):
    monkeypatch.setattr(spotting, "_FEWEST_WORDS", 0)
    assert [each.text for each in linker.spot("Anatole France wrote. In Paris he died.")] == ["Paris"]
