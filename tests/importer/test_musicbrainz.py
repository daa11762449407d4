import bz2
import tarfile
from collections import Counter
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalink.demo.formats import copy_text, write_tar_bz2
from importer.importing import import_catalog
from importer.musicbrainz import tables
from runtime.errors import CatalinkError
from tests.importer.samples import contents, export_files, imported, mb_artist, mb_dump, mbid, records

ADA = {"type": 1, "area": 1, "gender": 2, "comment": "cellist", "begin_area": 2, "end_area": 3}
ENDED = [None] * 8 + ["t"]
EXPORT = {
    "area": [[1, None, "Norway"], [2, None, "Tromsø"], [3, None, "Oslo"]],
    "artist": [
        mb_artist(10, sort_name="Quill, Ada", begin=(1952, 3, 11), end=(2001, 7, None), **ADA),
        mb_artist(11, "The Quills", type=2, begin=(1970, None, None)),
        mb_artist(12, "Untyped", begin=(None, 3, 11)),
        mb_artist(1, "Various Artists", type=3),
    ],
    "artist_alias": [[1, 10, "エイダ"], [2, 10, "Ada Quill"], [3, 99, "Nobody's"]],
    "artist_credit_name": [
        [5, 1, 11, "Quills"],
        [5, 0, 10, "Ada"],
        [6, 0, 10, "Ada"],
        [7, 0, 1, "Various Artists"],
    ],
    "artist_gid_redirect": [[mbid(99), 10]],
    "artist_isni": [[10, "000000012170748X"], [10, "0000 0001 2170 7484"]],
    "l_artist_artist": [[1, 103, 11, 12], [2, 7, 10, 11]],
    "l_artist_url": [[1, 8, 10, 1], [2, 8, 11, 1], [3, 9, 10, 2]],
    "l_release_group_url": [[1, 8, 20, 3]],
    # The link numbered 103 is not of type 103, which is membership.
    "link": [[7, 103], [8, 183], [9, 183, *ENDED], [103, 102]],
    "recording": [[1, "never read"]],
    "release": [[30, None, None, 5, 20], [31, None, None, 5, 20], [32, None, None, 6, 21]],
    "release_country": [[30, 1, 1980, 1, 1], [31, 1, 1975, 9, 26], [31, 2, 1975], [32, 1, None, 5, 5]],
    "release_group": [
        [20, mbid(20), "Duets", 5, 1, "live"],
        [21, mbid(21), "Solo", 6, None, ""],
        [22, mbid(22), "Hits", 7, 1, ""],
    ],
    "release_group_alias": [[1, 20, "Duette"]],
    "release_group_gid_redirect": [[mbid(98), 20]],
    "release_unknown_country": [[32, 1990, 6]],
    "url": [[1, None, "https://quill.example/"], [2, None, "https://lost.example/"], [3, None, "https://d.example"]],
}


def filled(record):
    return {key: value for key, value in record.items() if value}


@pytest.fixture
def export(tmp_path):
    return mb_dump(tmp_path / "mbdump.tar.bz2", **EXPORT)


def test_artists(any_store, export):
    found = imported(any_store, "musicbrainz", "artists", export)
    assert filled(found[mbid(10)]) == {
        "id": mbid(10),
        "kind": "person",
        "names": ["Ada Quill", "Quill, Ada", "エイダ"],
        "born": ["1952-03-11"],
        "died": ["2001-07"],
        "gender": "female",
        "birth_places": ["Tromsø"],
        "death_places": ["Oslo"],
        "places": ["Norway"],
        "urls": ["https://quill.example/"],
        "identifiers": ["P213:000000012170748X", "P213:0000000121707484"],
        "descriptions": ["cellist"],
        "related": [mbid(11), mbid(20), mbid(21)],
        "extras": ["type:Person"],
    }
    assert filled(found[mbid(11)]) == {
        "id": mbid(11),
        "kind": "band",
        "names": ["The Quills"],
        "born": ["1970"],
        "urls": ["https://quill.example/"],
        "related": [mbid(10), mbid(20)],
        "extras": ["type:Group"],
    }
    assert filled(found[mbid(12)]) == {"id": mbid(12), "names": ["Untyped"]}
    assert found[mbid(1)]["extras"] == ["type:Other", "placeholder:true"]
    assert {each.source_date for each in any_store.imports()} == {datetime(2026, 7, 3, 22, 19, 31)}


def test_release_groups(store, export):
    found = imported(store, "musicbrainz", "works", export)
    assert filled(found[mbid(20)]) == {
        "id": mbid(20),
        "kind": "work",
        "names": ["Duets", "Duette"],
        "born": ["1975-09-26"],
        "urls": ["https://d.example"],
        "descriptions": ["live", "Ada", "Quills"],
        "related": [mbid(10), mbid(11)],
        "extras": ["type:Album"],
    }
    assert found[mbid(21)]["born"] == ["1990-06"]
    assert (found[mbid(22)]["born"], found[mbid(22)]["related"]) == ([], [])
    assert contents(store)["works_redirects"] == [{"old_id": mbid(98), "new_id": mbid(20)}]


@pytest.mark.parametrize("inside", ["", "mbdump"])
def test_the_unpacked_folder_gives_the_same(store, export, tmp_path, inside):
    import_catalog(store, "musicbrainz", [export])
    expected = contents(store)
    for name, text in export_files(**EXPORT).items():
        (tmp_path / "unpacked/mbdump").mkdir(parents=True, exist_ok=True)
        (tmp_path / "unpacked" / name).write_text(text, encoding="utf-8")

    imports = import_catalog(store, "musicbrainz", [tmp_path / "unpacked" / inside])

    assert contents(store) == expected
    assert imports[0].source_date == datetime(2026, 7, 3, 22, 19, 31)


def test_an_export_of_artists_alone_leaves_the_works(store, export, tmp_path):
    import_catalog(store, "musicbrainz", [export])
    files = {"SCHEMA_SEQUENCE": "31\n", "mbdump/artist": copy_text([mb_artist(13)], 19), "mbdump/release_group": ""}
    assert list(imported(store, "musicbrainz", "artists", write_tar_bz2(tmp_path / "a", files))) == [mbid(13)]
    assert len(records(store, "musicbrainz", "works")) == 3
    assert contents(store)["artists_redirects"] == []


def test_the_exports_own_types_win(store, tmp_path):
    types = {"artist_type": [[1, "Choir"]], "gender": [[1, "Non-binary"]]}
    dump = mb_dump(tmp_path / "a", artist=[mb_artist(2, type=1, gender=1)], **types)
    record = imported(store, "musicbrainz", "artists", dump)[mbid(2)]
    assert (record["kind"], record["gender"]) == ("band", "other")


@pytest.mark.parametrize(("name", "extras"), [("[unknown]", ["placeholder:true"]), ("[spunge]", [])])
def test_brackets_alone_make_no_placeholder(store, tmp_path, name, extras):
    dump = mb_dump(tmp_path / "a", artist=[mb_artist(1, name)])
    assert imported(store, "musicbrainz", "artists", dump)[mbid(1)]["extras"] == extras


def test_bad_rows_of_every_table_are_counted(store, tmp_path):
    artists = [mb_artist(1), mb_artist(2), mb_artist(3, type="x"), [4, "no-uuid", "A"]]
    redirects = [[mbid(98), 1], [mbid(99), 77]]
    aliases = [[1, 1, "A"], [2, None, "B"]]
    dump = mb_dump(tmp_path / "a", artist=artists, artist_alias=aliases, artist_gid_redirect=redirects)
    assert [each.skipped for each in import_catalog(store, "musicbrainz", [dump])] == [
        {"type is not a number": 1, "malformed identifier": 1, "no owner in artist_alias": 1},
        {"redirect to an unknown record": 1},
    ]


def test_a_changed_table_is_refused_and_a_new_schema_alone_is_not(run, tmp_path):
    files = export_files(**EXPORT) | {"SCHEMA_SEQUENCE": "32\n"}
    command = ["importer", "import", "musicbrainz", "--dump", tmp_path / "a"]
    write_tar_bz2(tmp_path / "a", files)
    assert "schema '32'" in run(*command).stderr
    write_tar_bz2(tmp_path / "a", files | {"mbdump/url": copy_text(EXPORT["url"], 6)})
    assert "(table url): it has 6 columns, and 5 in schema 31" in run(*command, code=1).stderr


def test_an_archive_without_artists_is_refused(store, tmp_path):
    with pytest.raises(CatalinkError, match="holds no mbdump/artist"):
        import_catalog(store, "musicbrainz", [mb_dump(tmp_path / "derived", area=EXPORT["area"])])


@pytest.mark.parametrize("damage", [lambda rest: b"", lambda rest: b"x" * 512 + rest[512:]])
def test_an_archive_that_breaks_off_between_tables_is_refused(store, export, damage):
    with tarfile.open(export) as archive:
        offset = archive.getmember("mbdump/url").offset
    content = bz2.decompress(export.read_bytes())
    export.write_bytes(bz2.compress(content[:offset] + damage(content[offset:])))
    with pytest.raises(CatalinkError, match="cut off"):
        import_catalog(store, "musicbrainz", [export])


@given(st.lists(st.text('aN\\\t\n\r"é𝄞\u2028', min_size=1), min_size=1))
def test_any_escaped_text_comes_back_unchanged(names):
    block = copy_text(enumerate(names), 6).encode()
    assert tables._parse(tables._TYPE, block, Counter())["name"].to_pylist() == names
