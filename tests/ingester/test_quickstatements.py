import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

from ingester.collecting import collect_verdicts
from records.catalogs import get_catalog
from store.models import now
from store.parts import items_of
from tests.ingester.scenes import ACTOR, COLLECT, known, pair, put, put_links, set_up, tid
from tests.wikidata.entities import item
from tests.wikidata.servers import serve_wikidata
from wikidata import notebook
from wikidata.items import fetch_items


def export(run, folder):
    run("ingester", "export", "imdb", "actor", "--to", "quickstatements", "--output", folder)
    return (folder / "quickstatements.tsv").read_text().splitlines()


def test_quickstatements_holds_the_confident_links_with_references(store, wiki, run, tmp_path):
    set_up(store, wiki, 2)
    put_links(store, [pair(1), ("Q2", 'nm0000002"\tP31\tQ5'), ("Q3", "=1|2")])
    assert export(run, tmp_path) == [f'Q1\tP345\t"{tid(1)}"\tS887\tQ11660\tS813\t+{now().date()}T00:00:00Z/11']
    assert wiki.requests == []


def test_exported_links_are_watched_like_uploaded_ones(store, wiki, run, tmp_path, monkeypatch):
    set_up(store, wiki, 4)
    export(run, tmp_path)
    for number in (1, 2, 3):
        wiki.add(f"Q{number}", "P345", tid(number))
    wiki.remove("Q1")
    run(*COLLECT)
    wiki.remove("Q2")
    run(*COLLECT)
    assert known(store, "wrong") == {pair(1), pair(2)}

    put(store, items_of(ACTOR), [{"id": "Q3", "identifiers": [f"P345:{tid(3)}"]}])
    assert [line.split()[0] for line in export(run, tmp_path)] == ["Q4"]
    assert known(store, "right") == set()
    monkeypatch.setenv("CATALINK_VERDICTS_WAITING_DAYS", "0")
    assert known(store, "right") == {pair(3)}


@pytest.mark.parametrize("live", [False, True])
def test_a_second_export_does_not_bring_a_removed_link_back(store, wiki, run, tmp_path, monkeypatch, live):
    set_up(store, wiki, 2)
    with monkeypatch.context() as yesterday:
        yesterday.setattr("store.verdicts.now", lambda: now() - timedelta(days=1))
        export(run, tmp_path)
    wiki.add("Q1", "P345", tid(1))
    wiki.remove("Q1")
    put(store, items_of(ACTOR), [{"id": "Q1"}, {"id": "Q2"}], live=live)
    if not live:
        assert export(run, tmp_path) == [] and wiki.requests == []
        run(*COLLECT)
    assert [line.split()[0] for line in export(run, tmp_path)] == ["Q2"]


def test_after_a_fetch_only_the_exported_items_that_changed_are_read(store, wiki, run, tmp_path, monkeypatch):
    set_up(store, wiki, 3)
    wiki.create(*(item(f"Q{n}", f"Person {n}", P106="Q33999") for n in (1, 2, 3)))
    with serve_wikidata(wiki.entities.values()) as query_service:
        monkeypatch.setenv("CATALINK_WIKIDATA_SPARQL_URL", f"{query_service.url}/sparql")
        with monkeypatch.context() as last_month:
            last_month.setattr(notebook, "time", SimpleNamespace(time=lambda: time.time() - 30 * 86_400))
            fetch_items(store, [ACTOR])
        export(run, tmp_path)
        for number in (1, 2):
            wiki.add(f"Q{number}", "P345", tid(number))
            wiki.remove(f"Q{number}")
        wiki.create(item("Q20"))
        wiki.merge("Q2", "Q20")
        query_service.load(wiki.entities.values())
        fetch_items(store, [ACTOR])
    wiki.requests.clear()
    collect_verdicts(store, get_catalog("imdb"), refreshed=[ACTOR])
    assert [set(each["ids"].split("|")) for each in wiki.requests if "ids" in each] == [{"Q1", "Q2"}]
    assert known(store, "wrong") == {pair(1), pair(2), ("Q20", tid(2))}
