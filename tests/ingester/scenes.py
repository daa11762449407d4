"""Small stores to test on. Item Qn goes with the record `tid(n)`."""

import json
from datetime import timedelta

import pyarrow as pa

from records.catalogs import get_entity
from records.schema import from_rows
from store.collections import imports_of
from store.known_links import known_links
from store.models import now
from store.pairs import as_tuples
from store.parts import items_of, links_of, records_of
from store.writing import replacing
from tests.wikidata.entities import item

ACTOR = get_entity("imdb", "actor")
UPLOAD = ("ingester", "upload", "imdb", "actor", "--commit")
COLLECT = ("ingester", "verdicts", "collect", "imdb")


def tid(number):
    return f"nm{number:07d}"


def pair(number):
    return f"Q{number}", tid(number)


def put(store, part, rows, days_old=0, **details):
    table = from_rows(rows, part.model.arrow_schema()) if not isinstance(rows, pa.Table) else rows
    with replacing(store) as replacement:
        date = now() - timedelta(days=days_old)
        return replacement.write(part, [table], source="a test", source_date=date, details=details)


def put_links(store, pairs, entity=ACTOR, days_old=0, details=(), **fields):
    """The scores fall, so the links are sent in this order."""
    link = {"decision": "confident", "method": "model", **fields}
    rows = [{"qid": q, "tid": t, "score": 0.999 - n / 1e5, **link} for n, (q, t) in enumerate(pairs)]
    tokens = [each.token for each in imports_of(store, entity.collection)]
    put(store, links_of(entity), rows, days_old, imports=tokens, **dict(details))


def set_up(store, wiki, count, **link_fields):
    """`count` unlinked items, on the wiki and in the store, each with a link to its record."""
    numbers = range(1, count + 1)
    wiki.create(*(item(f"Q{n}", f"Person {n}", P31="Q5000") for n in numbers))
    records = [{"id": tid(n), "names": [f"Person {n}"], "born": ["1950"]} for n in range(1, count + 10)]
    put(store, records_of(ACTOR.collection), records)
    put(store, items_of(ACTOR), [{"id": f"Q{n}", "names": [f"Person {n}"]} for n in numbers])
    put_links(store, map(pair, numbers), **link_fields)


def known(store, which, entity=ACTOR):
    return set(as_tuples(getattr(known_links(store, entity), which)))


def batches(run):
    return json.loads(run("ingester", "log", "--json").stdout)


def states(run):
    """How many edits are in each state, over all batches."""
    total = {}
    for batch in batches(run):
        for state, count in batch["edits"].items():
            total[state] = total.get(state, 0) + count
    return total


def once(*faults):
    """A `fault` for the fake: these on the first writes, and then none."""
    waiting = list(faults)
    return lambda parameters: waiting.pop(0) if waiting else None
