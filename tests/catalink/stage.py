"""A made-up world for commands to run in: every service is a local stand-in, and the docs' files are there."""

import json
from contextlib import contextmanager
from datetime import datetime

import pandas as pd

from catalink.demo.dumps import write_dumps
from catalink.demo.world import TRADES, make_world
from records.catalogs import all_entities, built_in_catalogs
from tests.corpus.experts.test_command import PAPERS
from tests.corpus.persons.test_command import ROLL
from tests.corpus.text.samples import PAGES, QIDS
from tests.importer.dump_server import serve_dumps
from tests.importer.wikipedia_samples import dump_xml, page_props_sql, table_sql, write_text
from tests.ingester.fake_mixnmatch import FakeMixnmatch
from tests.ingester.fake_wikibase import FakeWikibase, bot_environment
from tests.ingester.loopback import served
from tests.linker.tables.samples import MEMBERS, labelled, two_tables
from tests.wikidata.entities import date, item
from tests.wikidata.servers import serve_wikidata

WORLD = make_world(size=700)
UNLINKED_ACTOR = next(t for t in WORLD.items("person") if t.trade == "actor" and t.has_record and not t.is_linked)

_SENTENCE, _GOLD = "Ada King flew to Oslo.", "ENG_1\t0\t7\tQ7259\t1\tPER\n"
_LABEL = {"id": 0, "span": [0, 8], "entity_id": "Q7259", "name": "Ada King", "parent": None, "children": []}
_TEXTS = {
    "enwiki-pages-articles.xml.bz2": dump_xml(PAGES),
    "enwiki-page_props.sql.gz": page_props_sql(PAGES, QIDS),
    "members.csv": MEMBERS,
    "news.txt": _SENTENCE,
    "texts/ENG_1.txt": _SENTENCE,
    "gold.tab": _GOLD,
    "system.tsv": _GOLD,
    "wiki-fair.jsonl": json.dumps({"id": 0, "text": _SENTENCE, "evaluation_span": [0, 22], "labels": [_LABEL]}),
    "rolls/1233.txt": "1233. The corn of Roger of Hyde, and of the same Roger.",
    "edition.xml": ROLL,
    "papers.bib": '@article{a, title = "Dependency parsing", author = "Garcia, Jose"}',
    "papers.csv": "title,authors\nDependency parsing,José García",
    "papers.jsonl": "\n".join(map(json.dumps, [*PAPERS, {"title": "Machine translation", "authors": ["Li Wei"]}])),
}
_PAINTER, _PAINTERS_ID = "Q1028181", "P650"


def with_possible_qids(text):
    """The demo's QIDs are too large for the API, on purpose."""
    return text.replace("Q900000", "Q9")


def as_item(thing):
    """An item of every built-in entity of its kind."""
    entities = [each for each in all_entities() if each.kind == thing.kind]
    claims = {"P569" if thing.kind == "person" else "P571": date(str(thing.born)), "P856": thing.url}
    claims["P31"] = sorted({qid for each in entities for qid in each.classes}) or "Q5"
    if thing.trade:
        claims["P106"] = list(dict.fromkeys([TRADES[thing.trade], TRADES["actor"], TRADES["music_artist"], _PAINTER]))
    if thing.is_linked:
        claims |= {each.collection.property: thing.identifier(each.catalog) for each in entities}
        claims[_PAINTERS_ID] = str(thing.number) if thing.trade else None
    return item(with_possible_qids(thing.qid), thing.name, **claims)


@contextmanager
def services(folder, monkeypatch):
    items = [as_item(thing) for thing in WORLD.things if thing.has_item]
    wiki = FakeWikibase()
    wiki.create(*items, item("Q4115189", "Sandbox"))
    with serve_dumps() as site, serve_wikidata(items) as query, served(wiki) as api, served(FakeMixnmatch()) as tool:
        for catalog in built_in_catalogs():
            site.publish(catalog, write_dumps(WORLD, catalog, folder))
        _publish_wikipedia(site, "es", folder)
        site.use(monkeypatch)
        query.use(monkeypatch)
        settings = bot_environment(api) | {
            "CATALINK_WIKIPEDIA_DUMPS_URL": site.url,
            "CATALINK_MIXNMATCH_URL": tool,
            "CATALINK_MIXNMATCH_CATALOGS": '{"discogs band": 77}',
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        yield


def _publish_wikipedia(site, language, folder):
    texts = {
        "pages-articles.xml.bz2": dump_xml(PAGES, language),
        "page_props.sql.gz": page_props_sql(PAGES, QIDS, language),
        "langlinks.sql.gz": table_sql("langlinks", [], language),
    }
    edition, day = f"{language}wiki", "20260101"
    files = {f"{edition}-{day}-{name}": write_text(folder / name, text).read_bytes() for name, text in texts.items()}
    jobs = {name: {"status": "done", "files": {name: {"sha1": day}}} for name in files}
    files["dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()
    site.files |= {f"/{edition}/{day}/{name}": (body, datetime(2026, 1, 1)) for name, body in files.items()}
    site.files[f"/{edition}/"] = f'<a href="{day}/">'.encode(), datetime(2026, 1, 1)


def write_users_files(folder):
    for dump in write_dumps(WORLD, "imdb", folder):
        dump.rename(folder / dump.name.removeprefix("made-up."))
    left, right, truth = two_tables()
    left.to_excel(folder / "customers.xlsx", index=False)
    right.to_csv(folder / "register.csv", index=False)
    labelled(truth).to_csv(folder / "labels.csv", index=False)
    painters = [{"id": each.number, "name": each.name, "born": str(each.born)} for each in WORLD.records("person")]
    pd.DataFrame(painters).to_excel(folder / "painters.xlsx", index=False)
    for name, text in _TEXTS.items():
        write_text(folder / name, text)
