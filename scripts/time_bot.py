"""Time the bot's commands at their usual size and at ten times that, on generated data and against the fakes.

python -m scripts.time_bot
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.catalogs import get_entity
from records.tables import write_rows
from scripts.timing import print_growth, timed
from store.database import Store
from store.edit_log import all_batches
from store.parts import Part, items_of, records_of
from store.row_models import Credit
from tests.catalink.test_run import make_people
from tests.catalink.test_run import write_dump as write_people
from tests.ingester.fake_mixnmatch import FakeMixnmatch
from tests.ingester.fake_wikibase import FakeWikibase, bot_environment
from tests.ingester.loopback import served
from tests.ingester.scenes import ACTOR, pair, put, put_links, tid
from tests.wikidata.entities import item, write_dump

ITEMS, LINKED, LINKS, EDITS = 100_000, 5_000, 5_000, 20
PEOPLE = 8_000
FILM = get_entity("imdb", "audiovisual_work")
ITEM_LINE = '{{"qid":"Q{0}","tid":[{1}],"name":["Person {0}"],"born":[["1950-01-01T00:00:00Z",9]]}}\n'


def write_inputs(folder, scale):
    """The items that are to be linked come first, and the linked ones last."""
    first_linked, links = (ITEMS - LINKED) * scale, range(1, LINKS * scale + 1)
    with (folder / "items.jsonl").open("w") as file:
        file.writelines(ITEM_LINE.format(n, f'"{tid(n)}"' * (n > first_linked)) for n in range(1, ITEMS * scale + 1))
    write_dump(folder / "dump.json", (item(f"Q{n}", f"Band {n}", P31="Q215380") for n in links))
    write_rows(folder / "links.csv", ("qid", "tid"), map(pair, links))
    verdicts = (("imdb", f"Q{n}", tid(n + 1), "wrong", f"2026-01-01 10:{n // 60 % 60}:{n % 60}") for n in links)
    write_rows(folder / "verdicts.csv", ("catalog", "qid", "tid", "verdict", "decided_at"), verdicts)


def fill_store(store, scale):
    numbers = pc.utf8_lpad(pa.array(np.arange(ITEMS * scale) + 1).cast(pa.string()), 7, "0")
    columns = {"names": "Person {}", "urls": "https://viaf.org/viaf/1{}"}
    texts = {name: pc.binary_join_element_wise(text[:-2], numbers, "") for name, text in columns.items()}
    texts["born"] = pa.repeat("1950", len(numbers))
    ids = pc.binary_join_element_wise("nm", numbers, "")
    people = pa.table({"id": ids, **{name: lists.singletons(column) for name, column in texts.items()}})
    put(store, records_of(ACTOR.collection), people)
    films = [f"tt{n:07d}" for n in range(1, 1001)]
    put(store, items_of(FILM), [{"id": f"Q9{each[2:]}", "identifiers": [f"P345:{each}"]} for each in films])
    cast = ids[-LINKED * scale :]
    credits = {"work": films * (len(cast) // len(films)), "contributor": cast, "role": pa.repeat("actor", len(cast))}
    put(store, Part("imdb", "principals", Credit), pa.table(credits))


def steps(store, scale):
    """The name, the usual input and the arguments of each command. Later ones use what earlier ones leave."""
    links, many, edits = list(map(pair, range(1, LINKS * scale + 1))), f"{LINKS:,}", f"{EDITS} edits"
    yield "importer wikidata", f"an item file of {ITEMS:,}", "imdb actor --dump items.jsonl"
    yield "importer wikidata", f"a dump of {many} small items", "discogs band --dump dump.json"
    yield "ingester verdicts import", f"{many} verdicts", "verdicts.csv"
    yield "ingester verdicts export", f"{many} verdicts", "exported.csv"
    for check in ("ids", "links", "bio", "works"):
        yield f"sync {check}", f"{LINKED:,} linked items", "imdb actor --output ."
    yield "ingester apply", f"a plan of {LINKED:,} edits", "imdb_actor_bio_plan.csv"
    yield "ingester identifiers", f"{many} links", "imdb actor links.csv"
    put_links(store, links, decision="uncertain")
    yield "ingester export --to mixnmatch", f"{many} links", "imdb actor --output out"
    yield "ingester mnm --commit", f"{many} links", "imdb actor"
    put_links(store, links)
    yield "ingester upload", f"{many} links", "imdb actor"
    yield "ingester export --to quickstatements", f"{many} links", "imdb actor --output out"
    yield "ingester upload --commit", edits, f"imdb actor --limit {EDITS * scale}"
    yield "ingester verdicts collect", f"{many} links in each channel", "imdb"
    for batch in all_batches(store):
        yield "ingester log", edits, batch.id
        yield "ingester undo --commit", edits, batch.id
    yield "ingester backup", f"{3 * LINKS:,} verdicts and exports", "backup.sqlite"
    yield "ingester restore", f"{3 * LINKS:,} verdicts and exports", "backup.sqlite"


def measure(scale):
    wiki = FakeWikibase()
    wiki.create(*(item(f"Q{n}") for n in range(1, LINKS * scale + 1)))
    for entity in wiki.entities.values():
        entity["modified"] = "2020-01-01T00:00:00Z"
    with tempfile.TemporaryDirectory() as name, served(wiki) as api, served(FakeMixnmatch()) as mixnmatch:
        folder, store = Path(name), Store(Path(name, "home"))
        settings = bot_environment(api) | {
            "CATALINK_MIXNMATCH_URL": mixnmatch,
            "CATALINK_MIXNMATCH_CATALOGS": json.dumps({str(ACTOR): 77}),
        }
        write_inputs(folder, scale)
        fill_store(store, scale)
        for command, usual, arguments in steps(store, scale):
            empty = {"CATALINK_HOME": str(folder / "restored")} if "restore" in command else {}
            line = ["catalink", *command.split(), *arguments.split()]
            yield command.replace("sync", "catalink sync"), usual, timed(line, folder, **settings | empty)


def measure_run(scale):
    """Smaller, since it trains and evaluates. Two items in three are linked."""
    people = make_people(PEOPLE * scale)
    with tempfile.TemporaryDirectory() as name:
        write_people(Path(name, "name.basics.tsv"), people)
        with Path(name, "items.jsonl").open("w") as file:
            for n, (person, year) in list(people.items())[: len(people) // 10]:
                print(
                    json.dumps({"qid": f"Q{n}", "tid": tid(n) if n % 3 else None, "name": person, "born": year}),
                    file=file,
                )
        timed(["catalink", "importer", "wikidata", "imdb", "actor", "--dump", "items.jsonl"], name)
        cost = timed(["catalink", "run", "imdb", "--dump", "name.basics.tsv"], name)
    return "catalink run", f"{PEOPLE:,} records and {PEOPLE // 10:,} items", cost


if __name__ == "__main__":
    usual, large = ([*measure(scale), measure_run(scale)] for scale in (1, 10))
    print_growth((*small, big[2]) for small, big in zip(usual, large, strict=True))
