"""The links to Wikidata that the catalog's records hold, and that the items lack."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from linker.deciding.evidence import contradiction
from linker.links_file import links_table
from linker.pairing.job import Job
from linker.tasks import candidates_of
from records import lists
from records.catalogs import Entity
from records.decisions import CONFIDENT, UNCERTAIN
from store.database import Store


@dataclass(frozen=True)
class Extraction:
    links: pa.Table
    stated: int  # all the catalog's links to Wikidata, to whatever item
    left_out: int  # links to unlinked items that were rejected, or whose record is taken


def extract(store: Store, entity: Entity) -> Extraction:
    """A link is confident if it is the only one of its item and of its record, and nothing contradicts it."""
    job = Job(store, entity)
    pointed_at = np.unique(job.backlinks_among(lists.whole(job.unlinked["id"])).to_items.item)
    items = job.unlinked.take(pointed_at)
    qids = lists.whole(items["id"])
    backlinks = job.backlinks_among(qids)
    pairs = candidates_of(job, items, backlinks)
    pairs = pairs.where(np.isin(pairs.candidates.codes(), backlinks.to_items.codes()))
    item, row, conflict = pairs.candidates.item, pairs.candidates.row, contradiction(pairs.features)
    records_of_item = np.bincount(backlinks.to_items.item)[item]
    items_of_record = np.bincount(backlinks.rows)[row]
    doubts = [records_of_item > 1, items_of_record > 1, conflict != ""]
    texts = ["the catalog links several records to this item", "the catalog links this record to several items"]
    reason = np.select(doubts, [*(np.asarray(text, object) for text in texts), conflict], "")
    rows = pd.DataFrame({"item": item, "pair": np.arange(len(item)), "reason": reason}).assign(
        score=1 / np.maximum(records_of_item, items_of_record),
        decision=np.where(reason == "", CONFIDENT, UNCERTAIN),
        method="rule",
    )
    best = rows.iloc[np.argsort(conflict != "", kind="stable")].drop_duplicates("item")
    return Extraction(links_table(qids, pairs.tid, best), len(backlinks.rows), len(backlinks.to_items.row) - len(item))
