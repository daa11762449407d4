"""Damaged files and replies give items or a message, and a refusal leaves the stored items as they were."""

import gzip
import json
from contextlib import suppress

import msgspec
import pytest

from records.catalogs import get_entity
from runtime.errors import CatalinkError
from store.parts import items_of
from tests.damage import chances, damaged_bytes, damaged_json
from tests.wikidata.entities import JULIAN, date, item, position, text
from tests.wikidata.test_item_file import ADA
from wikidata.digests import digest_of
from wikidata.entity_json import EntityJson
from wikidata.item_records import record_of
from wikidata.items import fetch_items, import_items
from wikidata.live import notebook_path

ACTOR = get_entity("imdb", "actor")
CLAIMS = {"P569": date("1652-03-11", calendar=JULIAN), "P625": position(1, 2), "P1477": text("Ada"), "P19": "Q2"}
ENTITIES = [
    item("Q1", "Ada", sitelinks={"enwiki": "Ada"}, P106="Q33999", P345="nm0000001", P279="Q2", **CLAIMS),
    item("Q2", "Bo", P106="Q33999"),
]
SOUND = {"item file": [ADA, {"qid": "Q2", "name": ["Bo"]}], "dump": ENTITIES}


def read_or_refused(store, read):
    before = store.current(items_of(ACTOR))
    try:
        assert read()[0].rows
    except CatalinkError:
        assert (before and before.token) == ((after := store.current(items_of(ACTOR))) and after.token)


@pytest.mark.parametrize("kind", SOUND)
def test_a_damaged_file(store, tmp_path, kind):
    first, second = SOUND[kind]
    for number, chance in enumerate(chances(10)):
        line = json.dumps(damaged_json(chance, first) if number % 2 else first).encode()
        path = tmp_path / f"{number}.jsonl"
        path.write_bytes(
            b"%s\n%s\n" % (line if number % 2 else damaged_bytes(chance, line), json.dumps(second).encode())
        )
        read_or_refused(store, lambda path=path: import_items(store, [ACTOR], path))


@pytest.mark.parametrize("depth", [1000, 1_000_000])
@pytest.mark.parametrize(
    "line", ['{"qid":"Q1","born":[1,%s]}', '{"qid":"Q1","latitude":%s}', '{"id":"Q1","claims":{"P345":[%s]}}']
)
def test_a_deeply_nested_line_is_skipped(store, tmp_path, line, depth):
    sound = SOUND["item file" if "qid" in line else "dump"][1]
    (tmp_path / "items").write_text(f"{json.dumps(sound)}\n{line % ('[' * depth + ']' * depth)}\n{json.dumps(sound)}\n")
    (stored,) = import_items(store, [ACTOR], tmp_path / "items")
    assert (stored.rows, sum(stored.skipped.values())) == (1, 1)


@pytest.mark.parametrize("kind", SOUND)
def test_an_endless_line_is_refused(run, tmp_path, kind):
    packed = gzip.compress(json.dumps(SOUND[kind][0]).encode()[:-1]) + gzip.compress(b" " * (1 << 20)) * 10_000
    (tmp_path / "items.gz").write_bytes(packed)
    assert "cannot read" in run("importer", "wikidata", "imdb", "actor", "--dump", tmp_path / "items.gz", code=1).stderr


def test_a_dump_flooded_with_empty_lines_is_refused(store, tmp_path):
    (tmp_path / "dump").write_text(json.dumps(ENTITIES[0]) + "\n" * 100_000)
    with pytest.raises(CatalinkError, match="too short"):
        import_items(store, [ACTOR], tmp_path / "dump")


def test_a_damaged_entity_is_malformed_or_gives_a_record():
    for chance in chances(1000):
        with suppress(msgspec.ValidationError):
            digest = digest_of(msgspec.convert(damaged_json(chance, ENTITIES[0]), EntityJson))
            assert record_of("Q1", digest, ACTOR, {}, [])["born"] in ([], ["1652-03-21"], ["1652-03-11"])


def test_many_unknown_keys_make_few_notes(run, tmp_path):
    (tmp_path / "items").write_text(json.dumps(ADA | {f"key{number}": 1 for number in range(500)}))
    notes = run("importer", "wikidata", "imdb", "actor", "--dump", tmp_path / "items").stderr.splitlines()
    assert len(notes) == 11 and "490" in notes[-1]


def test_a_damaged_reply(store, wikidata, monkeypatch):
    wikidata.load(ENTITIES)
    answer = wikidata.answer
    fetch_items(store, [ACTOR])
    requests = list(wikidata.requests)
    for chance in chances(4):
        notebook_path(store.home).unlink()
        chosen = [
            chance.choice([each for each in requests if each.service == chance.choice(["api", "sparql"])] or requests)
        ]

        def damaged(request, chance=chance, chosen=chosen):
            status, headers, body = answer(request)
            if request in chosen:
                chosen.clear()
                body = json.dumps(damaged_json(chance, json.loads(body))).encode()
            return status, headers, body

        monkeypatch.setattr(wikidata, "answer", damaged)
        read_or_refused(store, lambda: fetch_items(store, [ACTOR]))
