"""Item files, clean and as people save them."""

import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from runtime.errors import CatalinkError
from tests.wikidata.world import ACTOR, BAND, stored_items
from wikidata.items import import_items

ADA = {
    "qid": "Q1",
    "tid": ["nm10000001"],
    "name": ["Ada Vale", "𠮷田"],
    "birth_name": ["Adelaide Vail"],
    "pseudonym": ["Ada Vale"],
    "given_name": ["Ada"],
    "family_name": ["Vale"],
    "sex_or_gender": ["weiblich", "female"],
    "born": [["1952-03-11T00:00:00Z", 11]],
    "died": [["2001-00-00T00:00:00Z", 9]],
    "place_of_birth": ["Northby"],
    "description": ['said ["1900-01-01T00:00:00Z", 9]'],
    "url": ["https://ada.example/"],
    "occupations": ["Q33999"],
    "related": ["tt0000020"],
}
BO = {"qid": "Q2", "name": ["Bo"], "url": []}


def lines(*items):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in items)


@pytest.fixture
def load(store, tmp_path):
    def load_content(content, entity=ACTOR):
        path = tmp_path / "items.jsonl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return import_items(store, [entity], path)[0]

    return load_content


def test_every_key_reaches_its_field(load, store):
    load(lines(ADA, BO))
    assert {key: value for key, value in stored_items(store)["Q1"].items() if value} == {
        "id": "Q1",
        "kind": "person",
        "names": ["Ada Vale", "𠮷田", "Adelaide Vail"],
        "born": ["1952-03-11"],
        "died": ["2001"],
        "gender": "female",
        "birth_places": ["Northby"],
        "urls": ["https://ada.example/"],
        "identifiers": ["P345:nm10000001"],
        "occupations": ["Q33999"],
        "descriptions": ADA["description"],
        "related": ["tt0000020"],
        "extras": ["given_name:Ada", "family_name:Vale"],
    }


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(lines(ADA, BO).encode()),
        "\ufeff" + lines(ADA, BO).replace("\n", "\r\n\r\n"),
        lines(ADA) + "\ufeff" + lines(BO).strip(),
        "[\n" + lines(ADA, BO).replace("\n", ",\n", 1) + "]\n",
        lines({key.upper(): value for key, value in ADA.items()}, BO),
        lines(ADA | {"qid": " q1 ", "tid": [" NM10000001"], "occupations": ["wd:Q33999"]}, BO | {"tid": [""]}),
        lines(ADA | {"qid": "http://www.wikidata.org/entity/Q1"}, BO | {"tid": None, "name": ["Bo", None, " "]}),
        lines(ADA | {"tid": ["https://www.imdb.com/name/nm10000001/"]}, BO),
        lines(ADA | {"tid": "nm10000001", "born": "1952-03-11", "died": 2001}, BO | {"name": "Bo"}),
        lines(ADA | {"born": ["1952-03-11T00:00:00Z", 11], "died": [["+2001-01-01T00:00:00Z", "9"]]}, BO),
        lines(ADA | {"born": [["1952-03-11", "11"]]}, BO | {"labels": {"en": "Bo"}}),
    ],
    ids=lambda content: "",
)
def test_other_spellings_give_the_same_items(load, store, content):
    load(lines(ADA, BO))
    clean = stored_items(store)
    assert load(content).skipped == {}
    assert stored_items(store) == clean


def test_a_number_is_an_identifier_too(load, store):
    load(lines(BO | {"tid": [36665]}), BAND)
    assert stored_items(store, BAND)["Q2"]["identifiers"] == ["P1953:36665"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (b'{"qid": "Q3", "name": ["Cut', "not one JSON object in UTF-8"),
        (b'{"qid": "Q3", "name": ["M\xfcller"]}', "not one JSON object in UTF-8"),
        (b"null", "not one JSON object in UTF-8"),
        (b'{"name": ' + b"[" * 100_000 + b"}", "not one JSON object in UTF-8"),
        (b'{"name": ["No One"]}', "no qid like Q42"),
        (b'{"qid": "P31", "name": ["x"]}', "no qid like Q42"),
        (b'{"qid": "Q3", "name": {"en": "x"}}', "name is not a list of texts"),
        (b'{"qid": "Q3", "name": ["x"], "tid": ["tt0000001"]}', "tid is not an identifier of imdb people"),
    ],
    ids=lambda value: "",
)
def test_a_bad_row_is_skipped_and_counted(load, store, row, reason):
    assert load(lines(ADA).encode() + row + b"\n" + lines(BO).encode()).skipped == {reason: 1}
    assert list(stored_items(store)) == ["Q1", "Q2"]


def test_a_bad_value_is_ignored_and_shown(run, store, tmp_path):
    path = tmp_path / "items.jsonl"
    path.write_text(lines(BO | {"born": ["01/02/1952"], "tid": ["nm0000002", "x"], "nmae": ["B"]}))
    notes = run("importer", "wikidata", "imdb", "actor", "--dump", path).stderr
    assert all(f"ignored 1: {what}" in notes for what in ("a date that", "tid is not", "unknown key 'nmae'"))
    assert (stored_items(store)["Q2"]["born"], stored_items(store)["Q2"]["identifiers"]) == (
        [],
        ["P345:nm0000002"],
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no usable item"),
        ("qid,name\nQ1,Ada\n", "no usable item.*not one JSON object"),
        (lines({"qid": "Q1", "label": ["Ada"]}), "no usable item"),
        (lines(ADA).encode("utf-16"), "UTF-8"),
        (lines(BO, ADA | {"tid": ["36665"]}), "not an item file for imdb actor.*'36665'"),
        (lines(BO) + "nonsense\n" * 2, "2 of 3 rows are bad"),
        (gzip.compress(lines(ADA, BO).encode())[:-12], "cut off"),
        (lines(ADA, BO)[:-12], "cut off"),
        (lines(BO | {"name": ["x" * (21 << 20)]}), "over the limit of 16 MB"),
    ],
    ids=lambda value: "",
)
def test_an_unusable_file_is_refused_and_the_stored_items_stay(load, store, content, message):
    load(lines(ADA))
    with pytest.raises(CatalinkError, match=f"items.jsonl.*{message}"):
        load(content)
    assert list(stored_items(store)) == ["Q1"]


def test_rows_of_one_item_are_merged_so_that_its_link_is_not_lost(load, store):
    load(lines({"qid": "Q1", "name": ["A. Vale", "Ada Vale"]}, BO, ADA))
    items = stored_items(store)
    assert list(items) == ["Q1", "Q2"]
    assert items["Q1"]["names"] == ["A. Vale", "Ada Vale", "𠮷田", "Adelaide Vail"]
    assert (items["Q1"]["identifiers"], items["Q1"]["gender"]) == (["P345:nm10000001"], "female")


def test_gender_in_any_language(load, store):
    cases = [
        (["Männlich", "男性"], "male"),
        (["женский пол"], "female"),
        (["transgender female", "mann"], "female"),
        (["Q6581097"], "male"),
        (["non-binary"], "other"),
        (["male", "female"], None),
        (["unheard of"], None),
    ]
    load(lines(*(BO | {"qid": f"Q{at}", "sex_or_gender": case[0]} for at, case in enumerate(cases, 1))))
    assert [each["gender"] for each in stored_items(store).values()] == [gender for _, gender in cases]


def test_a_date_in_another_spelling_is_read_if_it_has_one_reading(load, store):
    spellings = ["21/03/1952", "3/21/1952", "21.03.1952", "21 Mar 1952", "01/02/1952", "21/03/52"]
    load("".join(json.dumps({"qid": f"Q{n}", "name": "A", "born": each}) + "\n" for n, each in enumerate(spellings, 1)))
    assert [each["born"] for each in stored_items(store, ACTOR).values()] == [["1952-03-21"]] * 4 + [[]] * 2


def test_bc_and_vague_dates(load, store):
    stamps = [["-0044-03-15T00:00:00Z", 11], ["1901-00-00T00:00:00Z", 7], ["2000-00-00T00:00:00Z", 3]]
    load(lines(BO | {"born": stamps}))
    assert stored_items(store)["Q2"]["born"] == ["-0044-03-15", "19XX"]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.just("1952-03-11T00:00:00Z"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(values=st.dictionaries(st.sampled_from(list(ADA)[1:]), JSON, max_size=3))
def test_any_row_is_either_stored_or_counted(load, values):
    stored = load(lines(ADA, {"qid": "Q3"} | values))
    assert stored.rows + sum(stored.skipped.values()) == 2
