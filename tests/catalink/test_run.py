"""`catalink run`, from a dump to the fake Wikidata, with the real importer, query service and linker."""

# ruff: noqa: F811 (the fixtures of the fake services are imported)

import csv
import json
import random
from collections import Counter
from datetime import timedelta

import pytest

from catalink.run import pipeline
from ingester import sending
from records.catalogs import get_catalog
from runtime.errors import CatalinkError
from store.models import now
from store.parts import items_of, links_of, records_of
from store.reviews import record_review
from tests.ingester.conftest import mixnmatch, wiki  # noqa: F401
from tests.ingester.scenes import ACTOR, UPLOAD, known, pair, put, set_up, tid
from tests.wikidata.entities import date, item
from tests.wikidata.servers import serve_wikidata

LINKED, WITH_DATES, NAME_ONLY = range(1, 241), range(241, 281), range(281, 291)
HEADER = "nconst\tprimaryName\tbirthYear\tdeathYear\tprimaryProfession\tknownForTitles\n"


def make_people(count=600):
    chance = random.Random(7)

    def word():
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3)).title()

    return {n: (f"{word()} {word()}", chance.randrange(1900, 2000)) for n in range(1, count + 1)}


def write_dump(path, people):
    trades = {n: r"\N" if n in NAME_ONLY else "actor" for n in people}
    path.write_text(
        HEADER + "".join(f"{tid(n)}\t{name}\t{year}\t\\N\t{trades[n]}\t\\N\n" for n, (name, year) in people.items())
    )
    return path


def actor(qid, name, year=None, **claims):
    return item(qid, name, P31="Q5", P106="Q33999", P569=year and date(f"{year}-00-00", 9), **claims)


def proposed(home):
    with (home / "exports" / "imdb_actor" / "links.csv").open() as file:
        return {(row["qid"], row["tid"]) for row in csv.DictReader(file)}


def test_three_rounds_bring_no_rejected_link_back(store, wiki, mixnmatch, run, home, tmp_path, monkeypatch):
    people = make_people()
    wiki.create(*(actor(f"Q{1000 + n}", *people[n], P345=tid(n)) for n in LINKED))
    wiki.create(*(actor(f"Q{n}", *people[n]) for n in WITH_DATES))
    wiki.create(*(actor(f"Q{n}", people[n][0]) for n in NAME_ONLY))
    dump = write_dump(tmp_path / "name.basics.tsv", people)
    monkeypatch.setenv("CATALINK_MIXNMATCH_CATALOGS", '{"imdb actor": 77}')
    monkeypatch.setenv("CATALINK_RUN_PRECISION", "0.95")

    with serve_wikidata() as query_service:
        monkeypatch.setenv("CATALINK_WIKIDATA_SPARQL_URL", f"{query_service.url}/sparql")

        def one_round():
            """Returns the links that it added."""
            query_service.load(wiki.entities.values())
            before = len(wiki.edits)
            run("run", "imdb", "actor", "--dump", dump, "--upload", "--mixnmatch")
            return {(edit["qid"], *wiki.values(edit["qid"])) for edit in wiki.edits[before:]}

        assert one_round() == set(map(pair, WITH_DATES))
        assert set(mixnmatch.entries) == set(map(tid, NAME_ONLY))

        # Two reverts in forty are within the limit.
        wiki.remove("Q241")
        wiki.change("Q242", rank="deprecated")
        mixnmatch.confirm(tid(281))
        mixnmatch.reject(tid(282))
        mixnmatch.reject(tid(283))
        # The survivors of these merges have no history of the links, and match their records well.
        wiki.create(actor("Q2241", *people[241]), actor("Q2283", *people[283]), actor("Q2243", *people[243]))
        for number in (241, 283, 243):
            wiki.merge(f"Q{number}", f"Q{2000 + number}")
        wiki.create(actor("Q500", *people[500]))
        rejected = {pair(241), pair(242), pair(282), pair(283), ("Q2241", tid(241)), ("Q2283", tid(283))}

        assert one_round() == {pair(500)}
        assert known(store, "wrong") == rejected and not proposed(home) & rejected
        assert known(store, "right") == {pair(281), *((f"Q{1000 + n}", tid(n)) for n in LINKED)}

        writes, imports = len(wiki.writes), len(mixnmatch.imports)
        assert one_round() == set()
        assert (len(wiki.writes), len(mixnmatch.imports)) == (writes, imports)
        assert not proposed(home) & rejected
        assert mixnmatch.entries[tid(282)]["q"] is None


class Linker:
    """Stands in for the slow steps, where a test is about what the run makes of their results."""

    def __init__(self, store):
        self.store, self.calls = store, Counter()
        self.precision, self.broken = 1.0, None

    def _call(self, name, result):
        self.calls[name] += 1
        if name == self.broken:
            raise CatalinkError(f"{name} broke")
        return result

    def import_catalog(self, store, name, dumps):
        return self._call("import", [])

    def for_entity(self, store, entity):
        self.entity = entity
        return self

    def train_again(self):
        return self._call("train", {"items": 1})

    def confident_precision(self, options):
        return self._call("evaluate", self.precision)

    def link(self, classifier, options):
        return self._call("link", self.store.current(links_of(self.entity)))


@pytest.fixture
def linker(store, wiki, monkeypatch):
    set_up(store, wiki, 10)
    stand_in = Linker(store)
    monkeypatch.setattr(pipeline, "Reusing", stand_in.for_entity)
    monkeypatch.setattr(pipeline, "import_catalog", stand_in.import_catalog)
    return stand_in


def test_without_upload_files_are_written_and_nothing_is_sent(linker, wiki, run, home):
    result = run("run", "imdb")
    assert wiki.requests == [] and "10 confident" in result.stdout
    written = {path.name for path in (home / "exports" / "imdb_actor").iterdir()}
    assert written == {"links.csv", "catalog.csv", "quickstatements.tsv"}


@pytest.mark.parametrize(("precision", "reason"), [(0.98, "misses the target"), (None, "could not be measured")])
def test_low_precision_holds_the_links_back(linker, wiki, run, home, precision, reason):
    run("run", "imdb")
    linker.precision = precision
    assert reason in run("run", "imdb", "--upload", code=3).stderr
    assert wiki.writes == [] and not (home / "exports" / "imdb_actor" / "quickstatements.tsv").exists()


def test_a_failed_audit_holds_the_links_back(linker, store, wiki, run):
    for number in (1, 2):
        record_review(store, ACTOR.collection, pair(number), "wrong")
    (reason,) = json.loads(run("run", "imdb", "--upload", "--json", code=3).stdout)["held_back"]
    assert "close-audit" in reason and wiki.writes == []


def test_a_shrunken_catalog_holds_the_links_back_until_it_is_accepted(linker, store, wiki, run):
    put(store, records_of(ACTOR.collection), [{"id": tid(n)} for n in range(1, 100)])
    run("run", "imdb", code=3)  # The links are those of the import before.
    set_up(store, wiki, 10)
    for _ in range(2):
        assert "shrunk from 99 to 19" in run("run", "imdb", "--upload", code=3).stderr
    assert wiki.writes == []
    run("run", "imdb", "--upload", "--accept-shrinkage", "--limit", 4)
    run("run", "imdb", "--upload")
    assert len(wiki.edits) == 10


def test_many_reverts_hold_the_links_back_until_a_batch_is_sent_by_hand(linker, wiki, run, monkeypatch):
    with monkeypatch.context() as last_month:
        last_month.setattr(sending, "now", lambda: now() - timedelta(days=30))
        run("run", "imdb", "--upload", "--limit", 5)
    wiki.remove("Q1")
    wiki.remove("Q2")
    assert "reverted 2 of the 5" in run("run", "imdb", "--upload", code=3).stderr
    assert len(wiki.edits) == 5
    run(*UPLOAD, "--limit", 1)
    run("run", "imdb", "--upload")
    assert len(wiki.edits) == 10


def test_a_run_goes_on_where_the_last_one_broke_off(linker, run):
    linker.broken = "link"
    assert "imdb actor: link broke" in run("run", "imdb", code=1).stderr
    linker.broken = None
    assert "resume" in run("run", "imdb").stdout
    assert linker.calls == {"import": 1, "train": 2, "evaluate": 2, "link": 2}
    run("run", "imdb")
    assert linker.calls["import"] == 2


def test_a_failed_step_leaves_no_old_export_to_upload(linker, run, home):
    run("run", "imdb")
    linker.broken = "train"
    run("run", "imdb", code=1)
    assert [path.name for path in (home / "exports" / "imdb_actor").iterdir()] == ["links.csv"]


def test_the_stop_file_holds_for_mixnmatch_too(linker, run, home, monkeypatch):
    run("run", "imdb", "--upload")
    monkeypatch.setenv("CATALINK_MIXNMATCH_CATALOGS", '{"imdb actor": 77}')
    (home / "STOP").touch()
    assert "stop file" in run("run", "imdb", "--upload", "--mixnmatch", code=3).stderr


def test_a_failed_import_or_collection_of_verdicts_uploads_nothing(linker, wiki, run, monkeypatch):
    linker.broken = "import"
    run("run", "imdb", "--upload", code=1)
    linker.broken = None
    monkeypatch.setenv("CATALINK_MIXNMATCH_CATALOGS", '{"actor": 77}')
    run("run", "imdb", "--upload", code=1)
    assert wiki.writes == []


def test_the_stop_file_and_the_lock_are_heeded(linker, store, wiki, run, home):
    with store.lock("run_imdb", "testing"):
        assert "another command is running imdb" in run("run", "imdb", code=1).stderr
    (home / "STOP").touch()
    assert "stop file" in run("run", "imdb", "--upload", code=3).stderr
    assert wiki.writes == []


def test_by_default_no_item_is_linked_twice(store):
    catalog = get_catalog("imdb")
    for collection in catalog.collections.values():
        put(store, records_of(collection), [{"id": "x"}])
    put(store, items_of(ACTOR), [{"id": "Q1"}], live=True)
    assert [each.name for each in pipeline.default_entities(store, catalog)] == ["person", "audiovisual_work"]
