"""From a user's spreadsheet to the fake Wikidata."""

# ruff: noqa: F811 (the fixtures of the fake services are imported)

import csv
import json
import os
import random
import re
import time

import pytest

from records.tables import read_rows
from tests.ingester.conftest import mixnmatch, wiki  # noqa: F401
from tests.linker.world import made_up_word
from tests.wikidata.entities import date, item, position, write_dump
from tests.wikidata.servers import serve_wikidata

PID, PAINTER, CHURCH = "P9001", "Q1028181", "Q16970"
ODD = ["007", "aB", "Ab", "x,y", 'say "no"', "=1+1", "-5e", "a/b/", "ü 1"]
FORMULAS = {"=1+1", "-5e"}


def save(path, header, rows):
    """As a German spreadsheet does."""
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Our list"], [], header, *rows])
    return path


def links_in(path, decision=None):
    rows = read_rows(path, ["qid", "tid"])
    return {row["qid"]: row["tid"] for row in rows if decision in (None, row["decision"])}


def runs_a_formula(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    return any(cell.startswith(("=", "-", "@")) for cell in cells)


def painters(tmp_path, linked):
    """The table, the items, and the links to find. Items from Q301 on have no record."""
    chance = random.Random(3)
    people = [(made_up_word(chance), made_up_word(chance), chance.randrange(1800, 1950)) for _ in range(500)]
    tids = [*ODD, *(f"P{number:04d}" for number in range(len(ODD), 500))]
    rows = [(tid, last, first, f"13.05.{year}") for tid, (first, last, year) in zip(tids, people, strict=True)]
    items = [
        item(f"Q{n + 1}", f"{first} {last}", P106=PAINTER, P569=date(f"{year}-05-13"), **{PID: n in linked and tids[n]})
        for n, (first, last, year) in enumerate(people[:310])
    ]
    table = save(tmp_path / "painters.csv", ["ID", "Nachname", "Vorname", "Geboren"], rows[:300] + rows[310:])
    return table, items, {f"Q{n + 1}": tids[n] for n in range(300) if n not in linked}


@pytest.fixture
def serve(wiki, monkeypatch):
    """Gives the query service what the fake Wikidata holds now."""
    monkeypatch.setenv("CATALINK_RUN_PRECISION", "0.95")
    monkeypatch.setenv("CATALINK_WIKIDATA_REQUESTS_PER_MINUTE", "100000")
    with serve_wikidata() as service:
        monkeypatch.setenv("CATALINK_WIKIDATA_SPARQL_URL", f"{service.url}/sparql")
        yield lambda: service.load(wiki.entities.values())


def test_people_reach_wikidata_with_their_identifiers_as_written(run, wiki, serve, home, tmp_path):
    table, items, wanted = painters(tmp_path, linked=range(40, 300))
    wiki.create(*items)
    serve()
    options = ["--kind", "person", "--property", PID, "--occupation", PAINTER]
    run("importer", "import", "painters", "--dump", table, *options)

    assert "up to date" in run("run", "painters").stdout
    links, commands = (home / "exports" / "painters_person" / name for name in ("links.csv", "quickstatements.tsv"))
    assert links_in(links, "confident") == wanted
    assert dict(re.findall(rf'^(Q\d+)\t{PID}\t ?"([^\t]*)"\t', commands.read_text(), re.MULTILINE)) == wanted
    assert not runs_a_formula(links) and not runs_a_formula(commands, "\t")
    assert json.loads(run("linker", "explain", "painters", "Q3", "Ab", "--json").stdout)["record"]["id"] == "Ab"

    verdicts = tmp_path / "verdicts.csv"
    verdicts.write_text("catalog,qid,tid,verdict\npainters,Q1,7,wrong\n")
    assert "'7', which painters writes as '007'" in run("ingester", "verdicts", "import", verdicts, code=1).stderr
    verdicts.write_text("catalog,qid,tid,verdict\npainters,Q20,P0019,wrong\n")
    run("ingester", "verdicts", "import", verdicts)
    run("ingester", "upload", "painters", "person", "--commit")
    uploaded = {qid: wiki.values(qid, PID)[0] for qid in wanted if wiki.values(qid, PID)}
    assert uploaded == {qid: tid for qid, tid in wanted.items() if qid != "Q20"}

    wiki.remove("Q6", PID)
    serve()
    run("run", "painters", "--upload")
    assert not wiki.values("Q6", PID) and links_in(links).get("Q6") != "=1+1"


def test_a_table_without_links_is_scored_and_nothing_is_confident(run, wiki, serve, home, tmp_path):
    table, items, wanted = painters(tmp_path, linked=())
    wiki.create(*items)
    serve()
    options = ["--kind", "person", "--occupation", PAINTER, "--url", "https://example.org/p/$1"]
    run("importer", "import", "painters", "--dump", table, *options)

    assert "with em" in run("run", "painters", "--upload").stdout
    folder = home / "exports" / "painters_person"
    assert links_in(folder / "links.csv", "uncertain") == wanted
    assert "--classifier em" in run("linker", "train", "painters", "person", code=1).stderr
    forced = run("linker", "link", "painters", "person", "--classifier", "em", "--threshold", "0.5")
    assert ",confident" not in forced.stdout.replace('"', "") and "learnt from no links" in forced.stderr
    assert "Why em scores" in run("linker", "explain", "painters", "Q1", "--classifier", "em").stdout

    run("ingester", "export", "painters", "person", "--to", "mixnmatch", "--mixnmatch-catalog", 7, "--output", folder)
    entries = [json.loads(line)["entry"] for line in (folder / "matches.jsonl").read_text().splitlines()]
    assert {f"Q{each['q']}": each["ext_id"] for each in entries} == wanted
    assert "https://example.org/p/%C3%BC%201" in {each["ext_url"] for each in entries}
    assert {row["id"] for row in read_rows(folder / "catalog.csv", ["id"])} == set(wanted.values()) - FORMULAS
    (tmp_path / "by_hand.csv").write_text("qid,tid\nQ1,007\n")
    refused = run("ingester", "identifiers", "painters", "person", tmp_path / "by_hand.csv", "--commit", code=1)
    assert "no Wikidata property" in refused.stderr and not wiki.edits


def test_places_are_told_apart_by_where_they_are(run, wiki, tmp_path):
    """Far more churches share a name than blocking keeps namesakes, and they lie on both sides of the date line."""
    chance, rows, items, wanted = random.Random(5), [], [], {}
    for n in range(1, 501):
        name = chance.choice(["St Mary", "St John", "Holy Trinity"]) if n % 4 else f"{made_up_word(chance)} Chapel"
        north, east = chance.uniform(-20, -10), 179.9998 if n == 1 else chance.uniform(175, 185)
        here = position(north + chance.gauss(0, 0.0002), east + 0.0004)
        items.append(item(f"Q{n + 100}", name, P31=CHURCH, P625=here, **{PID: 60 < n <= 350 and f"c{n}"}))
        rows.append([f"c{n}", name, *(f"{each:.5f}".replace(".", ",") for each in (north, (east + 180) % 360 - 180))])
        wanted |= {f"Q{n + 100}": f"c{n}"} if n <= 50 else {}
    wiki.create(*items[:350])
    table = save(tmp_path / "churches.csv", ["Ref ID", "Name", "Lat", "Long"], rows[:50] + rows[60:])
    options = ["--kind", "place", "--property", PID, "--class", CHURCH]
    run("importer", "import", "churches", "--dump", table, *options)
    run("importer", "wikidata", "churches", "place", "--dump", write_dump(tmp_path / "all.json", items[:350]))

    run("linker", "train", "churches", "place")
    assert json.loads(run("linker", "evaluate", "churches", "--json").stdout)
    run("linker", "link", "churches", "place", "--precision", "0.95", "--output", tmp_path / "links.csv")
    run("ingester", "upload", "churches", "place", "--commit")

    assert {edit["qid"]: wiki.values(edit["qid"], PID)[0] for edit in wiki.edits} == wanted
    reasons = json.loads(run("linker", "explain", "churches", "Q101", "--json").stdout)["reasons"]
    assert reasons[0]["feature"] == "distance" and 30 < reasons[0]["value"] <= 100


def test_identifiers_that_lost_their_zeros_teach_nothing(run, tmp_path):
    rows = [(n, f"Ada {made_up_word(random.Random(n))}") for n in range(90, 130)]
    items = tmp_path / "items.jsonl"
    items.write_text("".join(json.dumps({"qid": f"Q{n}", "name": name, "tid": f"{n:03d}"}) + "\n" for n, name in rows))
    run("importer", "import", "mine", "--dump", save(tmp_path / "t.csv", ["id", "name"], rows), "--kind", "person")
    run("importer", "wikidata", "mine", "person", "--dump", items)

    for classifier in ("lightgbm", "em"):
        refused = run("linker", "train", "mine", "person", "--classifier", classifier, code=1)
        assert "lost their leading zeros, such as '90' for Wikidata's '090'" in refused.stderr


def test_a_table_neither_deprecates_what_it_lacks_nor_repeats_another_catalogs_mistake(run, home, tmp_path):
    table, items = tmp_path / "t.csv", tmp_path / "items.jsonl"
    items.write_text('{"qid": "Q1", "name": "Ada", "tid": "nm0000009"}\n{"qid": "Q2", "name": "Eve"}\n')
    for days_on in (0, 30):  # A second dump that lacks an identifier would confirm that it is dead.
        save(table, ["id", "name"], [("nm0000001", "Ada"), ("nm0000012", "Eve")])
        os.utime(table, (time.time() + days_on * 86_400,) * 2)
        run("importer", "import", "mine", "--dump", table, "--kind", "person", "--property", "P345")
        run("importer", "wikidata", "mine", "person", "--dump", items)
        assert "0 edits" in run("sync", "ids", "mine", "person").stdout
    assert "nm0000009" in (home / "sync" / "mine_person_ids_report.csv").read_text()

    (tmp_path / "links.csv").write_text("catalog,qid,tid,verdict\nimdb,Q2,nm0000012,wrong\n")
    run("ingester", "verdicts", "import", tmp_path / "links.csv")
    (tmp_path / "links.csv").write_text("qid,tid\nQ2,nm0000012\n")
    assert "rejected by a person" in run("ingester", "identifiers", "mine", "person", tmp_path / "links.csv").output
