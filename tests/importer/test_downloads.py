"""Downloads, against a stand-in for the catalogs' sites."""

import time
from datetime import UTC, datetime

import pytest

from catalink.demo.dumps import write_dumps
from catalink.demo.world import make_world
from importer.importing import import_catalog
from records.catalogs import all_catalogs
from runtime.errors import CatalinkError
from tests.importer.dump_server import serve_dumps
from tests.importer.samples import PEOPLE, contents, error_of, imdb_dump, mb_artist, mb_dump, person

YEAR = datetime.now(UTC).year
FIRST, SECOND = datetime(YEAR, 1, 1), datetime(YEAR, 2, 3)

every_catalog = pytest.mark.parametrize("catalog", all_catalogs())


@pytest.fixture
def site(monkeypatch):
    with serve_dumps() as site:
        site.use(monkeypatch)
        yield site


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


@pytest.fixture
def publish(site, tmp_path):
    def publish_world(catalog, date):
        dumps = write_dumps(make_world(size=20, seed=date.month), catalog, tmp_path / f"{date:%Y%m}")
        site.publish(catalog, dumps, date)
        return dumps

    return publish_world


def on_downloads(*faults):
    """These faults, one for each request for a dump."""
    remaining = list(faults)
    return lambda request: remaining.pop(0) if remaining and request.is_download else None


def on_disk(store):
    return sorted(path.name for path in store.home.glob("dumps/*/*/*"))


def dates(store):
    return {each.source_date for each in store.imports()}


@every_catalog
def test_the_newest_dump_is_imported_once_and_the_old_one_goes(store, run, site, publish, catalog):
    publish(catalog, FIRST)
    assert import_catalog(store, catalog) and dates(store) == {FIRST}
    first, count = contents(store), len(on_disk(store))
    (store.home / "dumps" / catalog / "my own.gz").touch()

    site.requests.clear()
    assert run("importer", "import", catalog).stdout == f"{catalog} is up to date\n"
    assert len(site.requests) <= 3 and not site.downloads

    publish(catalog, SECOND)
    assert import_catalog(store, catalog) and dates(store) == {SECOND}
    assert contents(store) != first and len(on_disk(store)) == count
    assert (store.home / "dumps" / catalog / "my own.gz").exists()


@every_catalog
@pytest.mark.parametrize("fault", ["429", "503", "dropped", "dropped_midway", "gzip_label"])
def test_a_passing_fault_is_overcome(store, site, publish, waits, catalog, fault):
    publish(catalog, FIRST)
    site.fault = on_downloads(fault, fault)
    assert import_catalog(store, catalog)
    assert waits == {"429": [3359, 3359], "gzip_label": []}.get(fault, [0, 0])


@every_catalog
@pytest.mark.parametrize("fault", ["429", "404", "dropped", "cut_unannounced", "corrupt", "page"])
def test_a_lasting_fault_is_one_line_and_spoils_nothing(store, run, site, publish, catalog, fault):
    publish(catalog, FIRST)
    before = [each.token for each in import_catalog(store, catalog)]
    publish(catalog, SECOND)
    site.requests.clear()
    site.fault = lambda request: fault if request.is_download else None

    message = run("importer", "import", catalog, code=1).stderr.splitlines()[-1]

    assert message.startswith("Error: cannot ") and (".gz" in message or ".bz2" in message)
    assert len(site.downloads) <= 6
    assert {each.token for each in store.imports()} == set(before)
    site.fault = lambda request: None
    assert import_catalog(store, catalog) and dates(store) == {SECOND}


@pytest.mark.parametrize("catalog", ["imdb", "musicbrainz"])
def test_a_later_run_resumes(store, site, publish, monkeypatch, catalog):
    size = publish(catalog, FIRST)[0].stat().st_size
    monkeypatch.setenv("CATALINK_HTTP_ATTEMPTS", "1")
    site.fault = on_downloads("dropped_midway")
    with pytest.raises(CatalinkError, match="cannot download"):
        import_catalog(store, catalog)
    assert on_disk(store)[0].endswith(".part")

    assert import_catalog(store, catalog)
    assert site.downloads[1].headers["Range"] == f"bytes={size // 2}-"


@pytest.mark.parametrize("honours_if_range", [True, False])
def test_pieces_of_two_versions_are_never_joined(store, site, publish, honours_if_range):
    def rebuilt_midway(request):
        if request.is_download and len(site.downloads) == 2:
            publish("imdb", SECOND)
        return "dropped_midway" if request.is_download and len(site.downloads) == 1 else None

    publish("imdb", FIRST)
    site.fault, site.honours_if_range = rebuilt_midway, honours_if_range
    import_catalog(store, "imdb")
    assert contents(store)["people"][0]["names"] == [make_world(size=20, seed=2).records("person")[0].name]


@pytest.mark.parametrize(
    ("piece", "requests"), [(lambda whole: whole, 1), (lambda whole: b"junk", 2), (lambda whole: whole * 2, 2)]
)
def test_what_a_kill_left_is_checked_before_it_is_used(store, site, publish, piece, requests):
    (dump,) = publish("musicbrainz", FIRST)
    site.fault = on_downloads("dropped_midway", "404")
    with pytest.raises(CatalinkError):
        import_catalog(store, "musicbrainz")
    next(store.home.glob("dumps/*/*/*.part")).write_bytes(piece(dump.read_bytes()))
    site.requests.clear()
    assert import_catalog(store, "musicbrainz") and len(site.downloads) == requests


def test_a_wrong_checksum_is_named(store, site, publish):
    publish("discogs", FIRST)
    site.fault = on_downloads("corrupt")
    with pytest.raises(CatalinkError, match=r"its checksum is .* but the published one is"):
        import_catalog(store, "discogs")
    assert not on_disk(store)


def test_a_whole_download_is_not_repeated_when_the_next_fails(store, site, publish):
    publish("discogs", FIRST)
    site.fault = on_downloads(None, "404")
    with pytest.raises(CatalinkError, match="masters"):
        import_catalog(store, "discogs")
    assert not store.imports()
    assert import_catalog(store, "discogs") and len(site.downloads) == 3


@pytest.mark.parametrize("late", ["CHECKSUM.txt", "masters.xml.gz"])
def test_discogs_falls_back_to_last_years_newest_complete_month(store, site, publish, late):
    for date in (datetime(YEAR - 1, 12, 2), datetime(YEAR - 1, 11, 1), FIRST):
        publish("discogs", date)
    del site.files[f"/discogs/data/{YEAR}/discogs_{YEAR}0101_{late}"]
    import_catalog(store, "discogs")
    assert dates(store) == {datetime(YEAR - 1, 12, 2)}


def test_a_catalog_is_never_turned_back(store, site, publish):
    publish("discogs", datetime(YEAR - 1, 12, 1))
    publish("discogs", SECOND)
    import_catalog(store, "discogs")
    site.fault = lambda request: "404" if request.path.endswith(f"data/{YEAR}/") else None
    with pytest.raises(CatalinkError, match="is newer"):
        import_catalog(store, "discogs")
    assert dates(store) == {SECOND}


@pytest.mark.parametrize(
    ("catalog", "page", "cause"),
    [
        ("discogs", "?prefix=", "lists no complete dump"),
        ("discogs", "CHECKSUM", "gives no checksum"),
        ("musicbrainz", "LATEST", "does not name an export"),
        ("musicbrainz", "SHA256SUMS", "gives no checksum"),
    ],
)
def test_a_changed_page_is_a_clear_error(run, site, publish, catalog, page, cause):
    publish(catalog, FIRST)
    site.fault = lambda request: "page" if page in request.path else None
    assert cause in error_of(run("importer", "import", catalog, code=1))


def test_only_the_imdb_dataset_that_changed_is_fetched(store, site, publish, monkeypatch, tmp_path):
    monkeypatch.setenv("CATALINK_DOWNLOADS_IMDB_DATASETS", '["name.basics", "title.crew"]')
    publish("imdb", FIRST)
    assert [each.part for each in import_catalog(store, "imdb")] == ["people", "crew"]
    site.publish("imdb", [imdb_dump(tmp_path / "name.basics.tsv.gz", PEOPLE, person(1))], SECOND)
    assert [each.part for each in import_catalog(store, "imdb")] == ["people"]


def test_a_part_replaced_by_hand_is_restored_from_the_kept_download(store, site, publish, tmp_path):
    publish("musicbrainz", FIRST)
    import_catalog(store, "musicbrainz")
    downloaded = contents(store)
    import_catalog(store, "musicbrainz", [mb_dump(tmp_path / "sample", artist=[mb_artist(1)])])
    import_catalog(store, "musicbrainz")
    assert contents(store) == downloaded and len(site.downloads) == 1
