"""Nothing that a client sends, and nothing that happens to the store, gives a 500."""

import errno
import json
import random
import sqlite3
from contextlib import closing

import pytest

from catalink.web import overview
from catalink.web.app import make_app
from catalink.web.queries import fields_by_property
from store import sqlite
from store.database import open_store
from store.verdicts import all_verdicts
from tests.catalink.web.pages import DOUBTFUL, judge
from tests.catalink.web.test_reconciliation import ITEMS, RECORDS, ask, query
from tests.ingester.scenes import ACTOR

TEXTS = [
    *(
        "",
        " ",
        "\0",
        "\n",
        "x" * 2000,
        "a " * 1000,
        "9" * 2000,
        "é\u0301" * 900,
        "😀",
        "李" * 2000,
        "ـ",
        "\u202e",
        "²",
        "٣",
    ),
    *("Q0", "Q" + "9" * 40, "nm0000001", "nm" + "9" * 30, "P345:nm0000001", "http://[", "http://a.test/" + "%" * 50),
    *(
        "0000",
        "-1950",
        "99999-99-99",
        "1950-02-30",
        "1e400",
        "٢٠٠٠",
        "1/1/1",
        "91, 181",
        "48.1, 11.5",
        "Quentina Wharf",
    ),
]
NUMBERS = ["0", "-1", "1950", "1.5", "1e308", "1e999", "9" * 19, "9" * 400, "9" * 5000, "-0.0", "NaN", "true", "null"]
SHAPES = ["[]", "{}", "[[]]", '{"id": 1}', '"\\ud800"', "[" * 3000 + "]" * 3000, '{"id":' * 3000 + "1" + "}" * 3000]


def odd_value(chance):
    text = json.dumps(chance.choice(TEXTS))
    forms = [text, f"[{text}, {text}]", f'{{"id": {text}, "name": {text}}}', *map(chance.choice, (NUMBERS, SHAPES))]
    return chance.choices(forms, [12, 2, 2, 3, 1])[0]


def odd_batch(chance):
    pids = chance.sample(sorted(fields_by_property(ACTOR)), 2) + chance.sample(["P569", "P345", "P106", "P856"], 2)
    properties = ", ".join(f'{{"pid": "{pid}", "v": {odd_value(chance)}}}' for pid in pids)
    extra = chance.choice(["limit", "type", "type_strict", "unknown", "unknown"])
    name = json.dumps(chance.choice(TEXTS))
    batch = f'{{{name}: {{"query": {name}, "properties": [{properties}], "{extra}": {odd_value(chance)}}}}}'
    return batch[: chance.randrange(len(batch))] if chance.random() < 0.05 else batch


@pytest.mark.parametrize("path", [RECORDS, ITEMS])
def test_any_batch_is_answered_or_refused(client, path, rounds=30):
    chance = random.Random(path)
    codes = {client.post(path, data={"queries": odd_batch(chance)}).status_code for _ in range(rounds)}
    assert codes == {200, 400}


def test_any_prefix_cursor_or_identifier_is_answered_or_refused(client, rounds=10):
    chance = random.Random(0)
    for path in (f"{root}/{leaf}" for root in (RECORDS, ITEMS) for leaf in ("suggest/entity", "preview")):
        for text in chance.sample(TEXTS, rounds):
            parameters = {"prefix": text, "id": text, "cursor": chance.choice(["0", "0", text])}
            assert client.get(path, query_string=parameters).status_code in (200, 400, 404), (path, text)


def test_a_locked_store_is_reported_and_then_forgotten(world, cases, home, monkeypatch):
    monkeypatch.setattr(sqlite, "_BUSY_SECONDS", 0.01)
    client = make_app(store := open_store()).test_client()
    with closing(sqlite3.connect(home / "catalink.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        replies = [client.get(path) for path in ("/", DOUBTFUL, f"{RECORDS}/suggest/entity?prefix=a")]
        assert {(each.status_code, "database is locked" in each.text) for each in replies} == {(503, True)}
        assert "database is locked" in judge(client, cases["plain"], "right", code=503)["error"]
    assert all_verdicts(store) == []
    assert ask(client, RECORDS, query("Quentina Wharf"))[0][0]["id"] == cases["plain"][1]


def test_a_failing_disk_is_named(client, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(overview, "read_part", fail)
    reply = client.get("/")
    assert (reply.status_code, reply.json) == (503, {"error": "cannot use the workspace: Input/output error"})
