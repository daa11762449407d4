from collections import Counter
from datetime import datetime
from xml.sax.saxutils import escape

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from importer.discogs import texts, xml_records
from importer.importing import import_catalog
from runtime.errors import CatalinkError
from tests.importer.samples import artist, discogs_dump, imported, records

MASTER = """<master id="1"><main_release>9</main_release><artists>
<artist><id>1</id><name>Cream (2)</name><anv>Creme</anv><join>&amp;</join></artist>
<artist><id>194</id><name>Various</name></artist><artist><name>Unlinked</name></artist>
<artist><id>0</id><name>Unlinked</name></artist></artists>
<genres><genre>Rock</genre></genres><styles><style>Blues Rock</style></styles><year>1967</year>
<title>Gears (2)</title><videos><video><title>A video</title><description>x</description></video></videos>
</master>"""


@pytest.fixture
def artists(store, tmp_path):
    return lambda *each: imported(store, "discogs", "artists", discogs_dump(tmp_path / "a", "artists", *each))


def test_an_artist(artists):
    inner = """<realname>Ada Quill</realname><profile>From [l=Quill Records (3)].&#13;
Second line</profile><urls><url>http://a.example/ä?b=1&amp;c</url><url/></urls>
<namevariations><name>Creme</name><name>Cream</name></namevariations>
<aliases><name id="5">Butter (12)</name></aliases><groups><name id="6">Dairy</name></groups>"""
    record = artists(artist(1, "Cream (2)", inner))["1"]
    assert {key: value for key, value in record.items() if value} == {
        "id": "1",
        "kind": "person",
        "names": ["Cream", "Ada Quill", "Creme", "Butter"],
        "urls": ["http://a.example/ä?b=1&c"],
        "descriptions": ["From Quill Records.\nSecond line"],
        "related": ["6"],
        "extras": ["namesake:2"],
    }


@pytest.mark.parametrize(
    ("inner", "kind", "related"),
    [
        ("", None, []),
        ("<images><image/></images><realname/><profile></profile><members/><groups/>", None, []),
        ('<members><name id="2">B</name></members><groups><name id="3">C</name></groups>', "band", ["2", "3"]),
        ('<members><id>2</id><name id="2">B</name><id>3</id><name id="3">C</name></members>', "band", ["2", "3"]),
        ("<members><id>2</id><name>B</name></members>", "band", ["2"]),
        ("<groups><name>B</name></groups>", "person", []),
    ],
)
def test_members_and_groups_in_every_layout(artists, inner, kind, related):
    record = artists(artist(1, "A", inner))["1"]
    assert (record["names"], record["kind"], record["related"]) == (["A"], kind, related)


def test_a_noncharacter_shifts_no_field(store, artists):
    odd = "<artist><id>3</id><name>Ada\ufdd1Quill</name></artist>"
    assert list(artists(artist(1, "Ann"), odd, artist(2, "Bob"))) == ["1", "2"]
    assert store.imports()[0].skipped == {"a Unicode noncharacter in the text": 1}


def test_an_artist_with_no_name_is_kept(artists):
    assert artists("<artist><id>66827</id><profile>x</profile></artist>")["66827"]["names"] == []


@pytest.mark.parametrize(
    ("name", "profile", "extras"),
    [
        ("Various", "", ["placeholder:true"]),
        ("Tyree", "[b]DO NOT USE.[/b] Please use [a5].", ["placeholder:true"]),
        ("Tyree", "Do not use!", ["placeholder:true"]),
        ("Ensemble", "[b]Do not use this for a generic ensemble[/b]", []),
        ("Various (4)", "", ["namesake:4"]),
    ],
)
def test_placeholders_are_kept_and_marked(artists, name, profile, extras):
    assert artists(artist(1, name, f"<profile>{profile}</profile>"))["1"]["extras"] == extras


@pytest.mark.parametrize(
    ("profile", "text"),
    [
        ("[B]Bold[/B], [i]slanted[/i], [u]lined[/u]", "Bold, slanted, lined"),
        ("With [a=Lu (3)] and [A=Jii Hoo]", "With Lu and Jii Hoo"),
        ("See[a123][l45][m=6][m7][r=8][r9]", "See"),
        ("[url=http://a.example/?x=1]Home[/url]", "Home"),
        ("ada [at] example [1999]", "ada [at] example [1999]"),
    ],
)
def test_markup_is_reduced_to_text(profile, text):
    assert texts.without_markup(pa.array([profile])).to_pylist() == [text]


def test_masters_and_their_credits(store, tmp_path):
    undated = '<master id="2"><year>0</year><title>Demos</title></master>'
    masters = discogs_dump(tmp_path / "discogs_20260701_masters.xml.gz", "masters", MASTER, undated)
    found = imported(store, "discogs", "works", masters, discogs_dump(tmp_path / "a", "artists", artist(1)))

    assert {key: value for key, value in found["1"].items() if value} == {
        "id": "1",
        "kind": "work",
        "names": ["Gears (2)"],
        "born": ["1967"],
        "genres": ["Rock", "Blues Rock"],
        "descriptions": ["Cream", "Unlinked"],
        "related": ["1"],
    }
    assert found["2"]["born"] == []
    assert records(store, "discogs", "artists")["1"]["related"] == ["1"]
    assert {each.part: each.source_date for each in store.imports()}["works"] == datetime(2026, 7, 1)


def test_a_bad_record_costs_only_itself(store, artists):
    bad = [artist(2, "A & B"), "<artist><id>3</id><name>Open", artist(4, "&secret;"), artist("x")]
    found = artists(artist(1, "Bell\x07 &#1;Ringer&#x1F;"), *bad, artist(5), artist(6), artist(7))
    assert list(found) == ["1", "5", "6", "7"]
    assert found["1"]["names"] == ["Bell Ringer"]
    assert store.imports()[0].skipped == {"malformed XML": 3, "malformed identifier": 1}


@pytest.mark.parametrize("entity", ['"boom"', 'SYSTEM "secret.txt"'])
def test_entities_are_not_expanded(store, tmp_path, entity):
    dump = tmp_path / "dump"
    dump.write_text(f"<!DOCTYPE artists [<!ENTITY e {entity}>]><artists>{artist(1, '&e;')}</artists>")
    with pytest.raises(CatalinkError, match="entities are not expanded"):
        import_catalog(store, "discogs", [dump])


@pytest.mark.parametrize(
    "content",
    [
        artist(1, "Müller").encode(),
        f'\ufeff<?xml version="1.0"?>\r\n<!-- x -->\r\n<artists>{artist(1, "Müller")}</artists>'.encode(),
        f'<?xml version="1.0" encoding="ISO-8859-1"?><artists>{artist(1, "Müller")}</artists>'.encode("latin-1"),
        f"<artists>{artist(1, '<![CDATA[Müller]]>')}</artists>".encode(),
        f"<artists>{artist(1, 'Müller')}</artists>\n<!-- the end -->\n".encode(),
        "<artists>\n <artist>\n  <id> 1 </id>\n  <name>\n Müller\n </name>\n </artist>\n</artists>".encode(),
    ],
)
def test_other_spellings_of_the_same_xml(store, tmp_path, content):
    (tmp_path / "dump").write_bytes(content)
    assert imported(store, "discogs", "artists", tmp_path / "dump")["1"]["names"] == ["Müller"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"<artists>{artist(1)}", "cut off"),
        (f"<artists>{artist(1)}<artist><id>2</id><profile>Half", "cut off"),
        ("<artists></artists>", "no rows"),
        ("<artists/>", "no rows"),
        ("<labels><label/></labels>", "not Discogs' dump"),
        (f"<artists>{artist(1, 'x' * (10 << 20))}</artists>", "over the limit"),
    ],
    ids=range(6),
)
def test_an_unusable_dump_is_refused(store, tmp_path, content, cause):
    (tmp_path / "dump").write_text(content)
    with pytest.raises(CatalinkError, match=cause):
        import_catalog(store, "discogs", [tmp_path / "dump"])


@pytest.mark.parametrize("size", [7, 100, 1000])
def test_no_record_is_lost_between_blocks(artists, monkeypatch, size):
    monkeypatch.setattr(xml_records, "_BLOCK_SIZE", size)
    assert list(artists(*map(artist, range(1, 30)))) == [str(number) for number in range(1, 30)]


@given(st.lists(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1)))
def test_any_name_survives_beside_a_broken_record(names):
    block = "".join(artist(1, escape(name)) + "<artist>&</artist>" for name in names).encode()
    skipped = Counter()
    found = xml_records.parse_records(block, xml_records.Layout("artist", b"", True, 0), skipped)
    assert ([record.findtext("name") for record in found], skipped.total()) == (names, len(names))
