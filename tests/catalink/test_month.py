"""A bot operator's month, command by command, as docs/running-a-bot.md walks it."""

# ruff: noqa: F811 (the fixtures of the fake services are imported)

import json

from store.reviews import record_review
from tests.catalink.test_run import LINKED, NAME_ONLY, WITH_DATES, actor, make_people, write_dump
from tests.ingester.conftest import mixnmatch, wiki  # noqa: F401
from tests.ingester.scenes import ACTOR, pair, tid
from tests.wikidata import entities


def test_a_month(store, wiki, run, tmp_path):
    def ingester(command, *options):
        return json.loads(run("ingester", *command.split(), *options, "--json").stdout)

    people, link = make_people(), ("linker", "link", "imdb", "actor", "--precision", 0.95)
    wiki.create(*(actor(f"Q{1000 + n}", *people[n], P345=tid(n)) for n in LINKED))
    wiki.create(*(actor(f"Q{n}", *people[n]) for n in WITH_DATES), *(actor(f"Q{n}", people[n][0]) for n in NAME_ONLY))
    before = wiki.claims()
    run("importer", "import", "IMDb", "--dump", write_dump(tmp_path / "name.basics.tsv", people))
    run(
        "importer", "wikidata", "IMDb", "Actor", "--dump", entities.write_dump(tmp_path / "all", wiki.entities.values())
    )
    assert "linker link imdb actor" in run("ingester", "upload", "imdb", "actor", code=1).stderr
    run("linker", "evaluate", "imdb", "actor", "--k-folds", 2)
    run("linker", "train", "imdb", "actor")
    run(*link)

    record_review(store, ACTOR.collection, pair(WITH_DATES[0]), "wrong")
    record_review(store, ACTOR.collection, pair(NAME_ONLY[0]), "right")
    wanted = {pair(n) for n in (*WITH_DATES[1:], NAME_ONLY[0])}
    assert {(edit["qid"], edit["value"]) for edit in ingester("upload imdb actor")["planned"]} == wanted
    assert "9 links" in run("ingester", "export", "imdb", "actor", "--to", "MixNMatch", "--output", tmp_path).stdout
    assert wiki.requests == []

    first, second = (ingester("upload imdb actor --commit --limit 25") for _ in range(2))
    assert (first["made"], first["waiting"], second["made"], second["waiting"]) == (25, 15, 15, 0)
    assert {(edit["qid"], *wiki.values(edit["qid"])) for edit in wiki.edits} == wanted

    wiki.remove(reverted := wiki.edits[1]["qid"])
    assert [(each["qid"], each["verdict"]) for each in ingester("verdicts collect imdb")] == [(reverted, "wrong")]
    run(*link)
    assert ingester("upload imdb actor --commit")["made"] == 0

    assert len(ingester("undo", second["batch"].upper())["planned"]) == 15
    assert [ingester("undo --commit", each["batch"])["made"] for each in (first, second)] == [24, 15]
    assert wiki.claims() == before and ingester("upload imdb actor")["planned"] == []
