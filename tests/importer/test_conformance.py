"""What every adapter does. A newly declared catalog is tested here as soon as the demo can write its dumps."""

import bz2
import gzip
import lzma
import os
import random
from datetime import datetime

import pytest

from catalink.demo.dumps import write_dumps
from catalink.demo.world import make_world
from importer.importing import import_catalog
from records.catalogs import built_in_catalogs, get_catalog
from runtime.errors import CatalinkError
from store.parts import records_of
from tests.importer.samples import contents, error_of, records

WORLD = make_world(size=40)

pytestmark = pytest.mark.parametrize("catalog", built_in_catalogs())


@pytest.fixture
def dumps(catalog, tmp_path):
    return write_dumps(WORLD, catalog, tmp_path / "dumps")


def plain(dump):
    return (gzip if dump.suffix == ".gz" else bz2).decompress(dump.read_bytes())


def test_every_record_arrives_with_its_name_and_its_related_records(any_store, catalog, dumps):
    imports = import_catalog(any_store, catalog, dumps)

    assert all(each.source_date and not each.skipped for each in imports)
    kinds = {entity.kind: entity.collection for entity in get_catalog(catalog).entities.values()}
    for kind, collection in kinds.items():
        found = records(any_store, catalog, collection.name)
        assert all(map(collection.is_identifier, found))
        for thing in WORLD.records(kind):
            record = found[thing.identifier(catalog)]
            assert record["names"][0] == thing.name
            assert record["kind"] in (kind, None)
            assert set(record["related"]) == {o.identifier(catalog) for o in thing.related_records(*kinds)}


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_a_dump_is_known_by_its_content_whatever_its_name(store, catalog, dumps, tmp_path, compress):
    import_catalog(store, catalog, dumps)
    expected = contents(store)
    renamed = [tmp_path / f"{number}.gz" for number in range(len(dumps))]
    for dump, path in zip(dumps, renamed, strict=True):
        path.write_bytes(compress(plain(dump)))

    import_catalog(store, catalog, renamed[::-1])

    assert contents(store) == expected


def flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 0x55]) + data[middle + 1 :]


DAMAGE = {
    "cut in half": lambda dump: dump.read_bytes()[: dump.stat().st_size // 2],
    "last bytes cut": lambda dump: dump.read_bytes()[:-3],
    "a byte changed": lambda dump: flipped(dump.read_bytes()),
    "unpacked and cut": lambda dump: plain(dump).rstrip(b"\0")[:-5],
    "cut and packed again": lambda dump: gzip.compress(plain(dump).rstrip(b"\0")[:-20]),
    "empty": lambda dump: b"",
    "an error page": lambda dump: b"<!DOCTYPE html><html><body>Too many requests</body></html>\n",
    "noise": lambda dump: random.Random(1).randbytes(5000),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_dump_is_named_and_changes_nothing(store, run, catalog, dumps, damage):
    import_catalog(store, catalog, dumps)
    tokens, expected = [each.token for each in store.imports()], contents(store)
    dumps[-1].write_bytes(DAMAGE[damage](dumps[-1]))

    result = run("importer", "import", catalog, *(f"--dump={dump}" for dump in dumps), code=1)

    assert str(dumps[-1]) in error_of(result)
    assert ([each.token for each in store.imports()], contents(store)) == (tokens, expected)
    assert not list(store.home.glob("scratch/*"))


def test_another_catalogs_dump_is_refused(store, catalog, tmp_path):
    for other in set(built_in_catalogs()) - {catalog}:
        with pytest.raises(CatalinkError, match=get_catalog(catalog).label):
            import_catalog(store, catalog, write_dumps(WORLD, other, tmp_path)[:1])


def test_two_dumps_of_one_kind_are_refused(store, catalog, dumps):
    with pytest.raises(CatalinkError, match="give only one"):
        import_catalog(store, catalog, [dumps[0], dumps[0]])


def test_a_missing_file_a_folder_and_a_pipe_are_named(store, catalog, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "absent", tmp_path, tmp_path / "pipe"):
        with pytest.raises(CatalinkError, match=str(path)):
            import_catalog(store, catalog, [path])


def test_a_dump_is_never_dated_later_than_it_was_made(store, catalog, dumps):
    os.utime(dumps[0], (1e9, 1e9))
    import_catalog(store, catalog, dumps[:1])
    first_collection = next(iter(get_catalog(catalog).collections.values()))
    dated = store.current(records_of(first_collection)).source_date
    has_its_own_date = b"TIMESTAMP" in plain(dumps[0])
    assert (dated == datetime(2001, 9, 9, 1, 46, 40)) != has_its_own_date


def test_one_import_of_a_catalog_runs_at_a_time(store, catalog, dumps):
    with store.lock(f"import_{catalog}", "testing"), pytest.raises(CatalinkError, match="another command"):
        import_catalog(store, catalog, dumps)
