import json

import pytest

from importer.importing import import_catalog
from records.catalogs import get_entity
from records.schema import from_rows
from store.parts import items_of
from store.writing import replacing
from tests.importer.samples import (
    PEOPLE,
    artist,
    discogs_dump,
    error_of,
    imdb_dump,
    mb_artist,
    mb_dump,
    mbid,
    person,
)


def shown(run, *arguments):
    return json.loads(run("importer", "show", *arguments).stdout)


def test_show_follows_a_redirect(any_store, run, tmp_path):
    dump = mb_dump(tmp_path / "a", artist=[mb_artist(1, "Dvořák 𝄞")], artist_gid_redirect=[[mbid(9), 1]])
    import_catalog(any_store, "musicbrainz", [dump])
    record = shown(run, "musicbrainz", mbid(9))
    assert (record["id"], record["names"], record["redirected_from"]) == (mbid(1), ["Dvořák 𝄞"], mbid(9))


def test_show_tells_of_a_second_collection_with_the_identifier(store, run, tmp_path):
    master = '<master id="7"><title>Album</title><artists><artist><id>7</id></artist></artists></master>'
    dumps = [discogs_dump(tmp_path / "a", "artists", artist(7)), discogs_dump(tmp_path / "m", "masters", master)]
    import_catalog(store, "discogs", dumps)

    result = run("importer", "show", "discogs", "7")

    assert json.loads(result.stdout)["names"] == ["Ada Quill"]
    assert "--collection works" in result.stderr
    work = shown(run, "discogs", "7", "--collection", "works")
    assert (work["names"], work["related"]) == (["Album"], ["7"])


def test_show_finds_an_item(store, run):
    with replacing(store) as replacement:
        items = from_rows([{"id": "Q1", "names": ["Ada"]}])
        replacement.write(items_of(get_entity("discogs", "band")), [items], source="test")
    assert shown(run, "wikidata", "q1")["names"] == ["Ada"]
    assert "no item Q2" in error_of(run("importer", "show", "wikidata", "Q2", code=1))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["imdb", "nm0000002"], "no record nm0000002"),
        (["imdb", "tt0000001"], "run `importer import imdb` first"),
        (["imdb", "1' OR '1"], "form of an identifier"),
        (["imdb", "nm0000001", "--collection", "bands"], "choose from people, works"),
        (["wikidata", "Q1"], "importer wikidata"),
        (["spotify", "1"], "unknown catalog"),
    ],
)
def test_show_says_why_there_is_no_record(store, run, tmp_path, arguments, cause):
    import_catalog(store, "imdb", [imdb_dump(tmp_path / "a", PEOPLE, person(1))])
    assert cause in error_of(run("importer", "show", *arguments, code=1))


def test_status(any_store, run, tmp_path):
    assert "Nothing is imported" in run("importer", "status").stdout
    rows = [person(1, born=1950), person(2), person(3), person(4), ["bad"]]
    import_catalog(any_store, "imdb", [imdb_dump(tmp_path / "a", PEOPLE, *rows)])

    people = json.loads(run("importer", "status", "--json").stdout)["catalogs"]["imdb"]["people"]
    text = run("importer", "status").stdout

    assert (people["rows"], people["filled"]["born"], people["filled"]["died"]) == (4, 1, 0)
    assert people["skipped"] == {"wrong number of columns": 1}
    assert ["born", "25.0%"] in [line.split() for line in text.splitlines()]
    assert "wrong number of columns: 1" in text
