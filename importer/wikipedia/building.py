"""Building the dictionary in a scratch folder: two passes over the pages, and merges of what they spill."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.wikipedia import sitelinks, sql_dumps
from importer.wikipedia.dumps import Dumps
from importer.wikipedia.first_pass import NAMES, TITLES, read_block
from importer.wikipedia.names import write_names
from importer.wikipedia.sample import Sample
from importer.wikipedia.second_pass import write_holders
from importer.wikipedia.site import Site, database_of, reads_as
from importer.wikipedia.spill import Spill
from importer.wikipedia.titles import Titles, write_pages
from importer.wikipedia.xml_pages import blocks_of
from records import lists
from records.lists import Array
from records.sorted_keys import find
from runtime.cluster import distribute
from runtime.errors import CatalinkError
from runtime.progress import note, step, tracked
from runtime.skipped import refuse_if_mostly_bad
from store.anchors import DictionaryWriter
from store.database import Store

_TEXTS = pa.schema({"number": pa.int64(), "text": pa.string(), "names": pa.list_(pa.uint64())})
_PIECE_BYTES = 8 << 20


class Build:
    def __init__(self, store: Store, language: str, scratch: Path) -> None:
        self._store, self._language, self._scratch = store, language, scratch
        self.writer, self._sample, self._skipped = DictionaryWriter(scratch), Sample(), Counter[str]()
        self._titles, self._names = Spill(scratch / "titles.spill", TITLES), Spill(scratch / "names.spill", NAMES)
        self._beginnings, self._texts = scratch / "beginnings.spill", scratch / "texts.spill"
        self._page_count = self._batch_count = 0

    def run(self, dumps: Dumps) -> dict[str, Any]:
        """Fills the writer, and returns the counts."""
        # The small tables come first: a fault in them should not show after hours.
        properties = [piece for path in dumps.page_props for piece in sql_dumps.page_properties(path)]
        disambiguations = np.sort(np.concatenate([np.zeros(0, np.int64), *(ids for _, ids in properties)]))
        self._read_pages(dumps.pages)
        with step("Following redirects"):
            arguments = self._page_count, disambiguations, self.writer, self._add_names, self._skipped
            titles = write_pages(self._titles, *arguments)
            self._titles.discard()
        if not titles.counts["articles"]:
            raise CatalinkError(f"cannot import {dumps.pages[0]}: it holds no article")
        with_item = self._write_items(titles, (items for items, _ in properties), dumps)
        del properties
        with step("Counting links"):
            links = write_names(self._names, titles, self.writer, self._scratch)
            self._sample.write(titles, self.writer)
        batches = tracked("Finding names in the text", self._text_batches(titles), self._batch_count)
        write_holders(batches, self._read_beginnings(), self.writer, len(titles.ids))
        self._texts.unlink()
        counts = {"names": self.writer.size("names"), "links": links, "with_qid": with_item}
        return titles.counts | counts | {"skipped": dict(+self._skipped)}

    def _read_pages(self, paths: Sequence[Path]) -> None:
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        with pa.OSFile(str(self._texts), "wb") as file, pa.ipc.new_stream(file, _TEXTS, options=options) as texts:
            for path in paths:
                for reading in distribute(partial(read_block, path), self._blocks(path)):
                    self._titles.add(self._numbered(reading.pages))
                    self._titles.add(reading.wanted)
                    self._add_names(self._numbered(reading.names), reading.beginnings)
                    self._sample.offer(articles := self._numbered(reading.texts))
                    texts.write_table(articles.select(_TEXTS.names))
                    self._skipped.update(reading.skipped)
                    self._page_count += len(reading.pages)
                    self._batch_count += 1
        refuse_if_mostly_bad(paths[0], self._page_count, self._skipped)

    def _blocks(self, path: Path) -> Iterator[tuple[Site, bytes]]:
        for number, (site, block) in enumerate(blocks_of(path, self._language)):
            if not number and site.database not in (None, database_of(self._language)):
                if not reads_as(self._language, block):
                    raise CatalinkError(
                        f"cannot import {path}: it is a dump of {site.database}, and --language is {self._language}"
                    )
                note(f"{path} calls itself {site.database!r}, but its text reads as {self._language}")
            yield site, block

    def _numbered(self, table: pa.Table) -> pa.Table:
        numbers = pc.add(table["number"], pa.scalar(self._page_count, table["number"].type))
        return table.set_column(table.schema.get_field_index("number"), "number", numbers)

    def _add_names(self, names: pa.Table, beginnings: Array) -> None:
        self._names.add(names)
        with self._beginnings.open("ab") as file:
            file.write(beginnings.data)

    def _read_beginnings(self) -> Iterator[Array]:
        with self._beginnings.open("rb") as file:
            while piece := file.read(_PIECE_BYTES):
                yield np.frombuffer(piece, np.uint64)

    def _text_batches(self, titles: Titles) -> Iterator[pa.Table]:
        with pa.OSFile(str(self._texts)) as file:
            for batch in pa.ipc.open_stream(file):
                pages = titles.page_of_number[lists.to_numpy(batch["number"])]
                yield pa.table(batch).append_column("page", pa.array(pages)).filter(pages >= 0)

    def _write_items(self, titles: Titles, properties: Iterable[Array], dumps: Dumps) -> int:
        """page_props is of the same day as the pages, so it goes before sitelinks."""
        qids, languages = np.zeros(len(titles.ids), np.uint32), titles.languages.copy()
        is_disputed, page_keys = np.zeros(len(qids), bool), self.writer.written("title_keys")
        from_dumps = (sitelinks.of_dump(path, self._language) for path in dumps.items)
        # A sitelink to a redirect is not followed: the page that it leads to is about something else.
        for keys, numbers, counts in chain(sitelinks.of_store(self._store, self._language), *from_dumps):
            rows = find(page_keys, keys)
            rows, numbers, counts = rows[rows >= 0], numbers[rows >= 0], counts[rows >= 0]
            qids[rows] = np.where(qids[rows] > 0, qids[rows], numbers)
            is_disputed[rows[qids[rows] != numbers]] = True
            languages[rows] = np.maximum(languages[rows], counts)
        qids[is_disputed] = 0

        by_id = np.argsort(titles.ids)[np.count_nonzero(titles.ids == 0) :]
        ids, linked = titles.ids[by_id], np.zeros(len(qids), np.uint16)
        for items in properties:
            places = find(ids, items[:, 0])
            qids[by_id[places[places >= 0]]] = items[places >= 0, 1]
        for page_ids, counts in chain.from_iterable(map(sql_dumps.language_counts, dumps.langlinks)):
            places = find(ids, page_ids)
            linked[by_id[places[places >= 0]]] += counts[places >= 0].astype(np.uint16)
        self.writer.add(qids=qids, languages=np.maximum(languages, linked))
        return int(np.count_nonzero(qids))
