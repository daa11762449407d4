import math

import numpy as np
import pyarrow as pa
import pytest

from linker.deciding.evidence import agrees_beyond_name, contradiction
from linker.features.compare import FEATURES, THESIS_FEATURES, compare, make_comparer
from linker.features.titles import Titles, usual_words
from linker.foreign.sound_model import SoundModel
from linker.pairing.profiles import MOST_NAMES, Cleaner
from records import schema
from records.catalogs import get_entity
from store.row_models import Subclass

ACTOR, VOICE_ACTOR, DUBBER, DIRECTOR = "Q33999", "Q2405480", "Q11481802", "Q2526255"


def cleaner(subclasses=(), entity="musician"):
    edges = pa.Table.from_pylist([{"child": c, "parent": p} for c, p in subclasses], Subclass.arrow_schema())
    return Cleaner(get_entity("discogs", entity), set(schema.RECORD.names), edges)


def frame(item, record, subclasses=(), entity="musician"):
    rows = [schema.from_rows([{"id": "1", "names": ["Ada Example"], **side}]) for side in (item, record)]
    usual = usual_words(pa.array([["White Nights", "White Heat", "Is It White"]]))
    comparer = make_comparer(lambda tokens: np.full(len(tokens), 10.0), SoundModel(rows[0]), usual)
    return compare(comparer, *map(cleaner(subclasses, entity).profile, rows), np.array([0]), np.array([0]))


def features(item, record, subclasses=()):
    return frame(item, record, subclasses).iloc[0]


def of_names(ours, theirs):
    return features({"names": [ours]}, {"names": [theirs]})


def test_the_columns_are_the_same_whatever_the_records_hold():
    assert list(features({}, {}).index) == list(features({"names": []}, {"born": ["1950"]}).index) == list(FEATURES)
    assert len(THESIS_FEATURES) == 10 and set(THESIS_FEATURES) <= set(FEATURES)


def test_missing_is_not_a_contradiction():
    full = {"born": ["1950"], "died": ["2000"], "urls": ["a.org/x"], "descriptions": ["hm"], "occupations": [ACTOR]}
    found = features(full, {})
    assert [name for name in THESIS_FEATURES if not math.isnan(found[name])] == [
        n for n in THESIS_FEATURES if "name" in n
    ]
    assert features(full, {"born": ["1960"]})["born_similar"] == 0


def test_the_thesis_example_of_bigrams():
    assert of_names("Sarah", "Sara")["name_bigram_cosine"] == pytest.approx(0.73, abs=0.005)


def test_identical_names_score_one_and_aliases_do_not_dilute():
    found = features({"names": ["Other Name", "Ada Example", "Ада"]}, {})
    assert found["name_exact"] == found["name_levenshtein"] == found["name_any_order"] == 1
    assert of_names("kitten", "sitting")["name_levenshtein"] == pytest.approx(1 - 3 / 7)


def test_band_words_count_for_a_tenth():
    assert of_names("Alpha Orchestra", "Beta Orchestra")["name_tokens_shared"] == pytest.approx(0.1 / 3)
    assert of_names("Alpha Gamma", "Beta Gamma")["name_tokens_shared"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Cream", "Cream (2)"),
        ("The Who", "the who"),
        ("X", "x"),
        ("!!!", "!!!"),
        ("İlhan", "Ilhan"),
        ("Li Na", "Li\u200e Na"),
    ],
)
def test_same_names(ours, theirs):
    assert of_names(ours, theirs)["name_exact"] == 1


def test_names_that_fold_to_nothing_do_not_match():
    assert (of_names("!!!", "???")[["name_exact", "name_any_order", "name_sound", "shared_rarity"]] == 0).all()
    assert of_names("\u200e", "\u200f")[["name_exact", "name_as_written", "name_levenshtein"]].isna().all()


@pytest.mark.parametrize(
    ("ours", "theirs", "feature", "least"),
    [
        ("M.I.A.", "MIA", "name_unspaced", 1),
        ("Shahrukh Khan", "Shah Rukh Khan", "name_unspaced", 1),
        ("Dvořák, Antonín", "Antonin Dvorak", "name_any_order", 1),
        ("Hans Müller", "Hans Mueller", "worst_word", 0.96),
        ("William Smith", "Bill Smith", "nicknames", 1),
        ("Jan Willem Merk", "J.W. Merk", "initials", 2),
        ("Gabriel García Márquez", "Gabriel García", "record_words_found", 1),
        ("Ludwig van Beethoven", "Ludwig Beethoven", "worst_word", 1),
        ("The Buggles", "Buggles", "name_any_order", 1),
        ("Glenn Miller", "Glenn Miller & His Orchestra", "record_words_found", 0.65),
        ("Rocky II", "Rocky 2", "worst_word", 0.96),
        ("Rocky II", "Rocky III", "numbers_differ", 2),
    ],
)
def test_variants_of_a_name(ours, theirs, feature, least):
    assert of_names(ours, theirs)[feature] >= least


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("Dark Phoenix", "X-Men: Dark Phoenix", [1, 0, 0, 0]),
        ("Disney's The Kid", "The Kid", [1, 0, 0, np.nan]),
        ("Heat", "Heat - The Making", [1, 1, 0, 0]),
        ("Three Colors: Red", "Three Colors: White", [0, 0, 1, 2]),
        ("Where Is Fred?", "Wo ist Fred?", [0, 0, 0, 0]),
    ],
)
def test_parts_of_titles_count_for_works_only(ours, theirs, expected):
    found = frame({"names": [ours]}, {"names": [theirs]}, entity="musical_work").iloc[0]
    np.testing.assert_allclose(found[list(Titles.features)], expected)
    assert of_names(ours, theirs)[list(Titles.features)].isna().all()


def test_a_wikipedia_title_is_a_name():
    item = {"names": ["Other"], "urls": ["https://en.wikipedia.org/wiki/Ada_Example_(singer,_born_1950)"]}
    found = features(item, {"born": ["1950"], "descriptions": ["English singer"]})
    assert (found["name_exact"], found["born_gap"], found["trades_shared"]) == (1, 0, 1)


def test_names_are_capped():
    profile = cleaner().profile(schema.from_rows([{"id": "1", "names": [f"Name {n}" for n in range(5000)]}]))
    assert len(profile["names"][0]) == MOST_NAMES


@pytest.mark.parametrize(
    ("ours", "theirs", "similar", "parts", "gap"),
    [
        (["1952-03-11"], ["1952-03-11"], 1, 3, 0),
        (["1952-03-11"], ["1952"], 1, 1, 0),
        (["1952-03-11"], ["1952-04-11"], 1 / 3, 1, 0),
        (["1952"], ["1953"], 0, 0, 1),
        (["1940", "1952"], ["1952"], 1, 1, 0),
        (["-0044"], ["-0044"], 1, 1, 0),
        (["19XX"], ["1952"], math.nan, math.nan, math.nan),
        (["18XX"], ["1952"], math.nan, math.nan, 52),
    ],
)
def test_dates(ours, theirs, similar, parts, gap):
    found = features({"born": ours}, {"born": theirs})[["born_similar", "born_parts", "born_gap"]]
    assert found.tolist() == pytest.approx([similar, parts, gap], nan_ok=True)


def test_occupations_use_the_hierarchy_if_there_is_one():
    hierarchy = [(DUBBER, VOICE_ACTOR), (VOICE_ACTOR, ACTOR), (ACTOR, DUBBER)]  # Wikidata has cycles.
    dubber, actor = {"occupations": [DUBBER]}, {"occupations": [ACTOR]}
    assert features(actor, actor)["occupations_shared"] == 1
    assert features(dubber, actor)["occupations_shared"] == 0
    assert features(dubber, actor, hierarchy)[["occupations_shared", "trades_shared"]].tolist() == [1, 1]


def test_urls_are_compared_as_identifiers_and_as_words():
    item = {"identifiers": ["P2002:Ada_Ex", "P214:11"], "urls": ["https://ada.example/tour/dates"]}
    record = {"urls": ["https://x.com/ada_ex", "https://viaf.org/viaf/22", "http://ada.example"]}
    found = features(item, record)
    assert found[["identifiers_shared", "identifiers_differing", "url_exact"]].tolist() == [1, 1, 0]
    assert found["url_tokens_shared"] == pytest.approx(2 / 4)


def test_the_own_identifier_and_the_link_back_reach_no_feature():
    urls = ["https://www.discogs.com/artist/1-Ada", "https://www.wikidata.org/wiki/Q1"]
    giving_away = {"urls": urls, "identifiers": ["P1953:1"]}
    assert frame(giving_away, giving_away).equals(frame({}, {}))


def test_descriptions():
    found = features({"descriptions": ["Swedish techno DJ"]}, {"descriptions": ["The techno DJ from Stockholm"]})
    assert found["description_cosine"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("fields", "agrees"),
    [
        ({}, False),
        ({"gender": "female", "kind": "person"}, False),
        ({"born": ["19XX"]}, False),
        ({"born": ["1950"]}, True),
        ({"descriptions": ["film director"]}, True),
        ({"birth_places": ["Zürich"]}, True),
        ({"urls": ["https://ada.example"]}, True),
        ({"related": ["7"]}, True),
    ],
)
def test_what_counts_as_agreement_beyond_the_name(fields, agrees):
    assert agrees_beyond_name(frame(fields, fields))[0] == agrees


@pytest.mark.parametrize(
    ("item", "record", "reason"),
    [
        ({"born": ["1950"]}, {"born": ["1951"]}, ""),
        ({"born": ["1950"]}, {"born": ["1952"]}, "birth"),
        ({"died": ["1950"]}, {"died": ["1990"]}, "death"),
        ({"born": ["1950"]}, {"died": ["1920"]}, "after the other died"),
        ({"gender": "male"}, {"gender": "female"}, "genders"),
        ({"kind": "person"}, {"kind": "band"}, "band"),
        ({"occupations": [ACTOR]}, {"occupations": [DIRECTOR]}, ""),
    ],
)
def test_contradictions(item, record, reason):
    found = contradiction(frame(item, record))[0]
    assert reason in found and bool(found) == bool(reason)
