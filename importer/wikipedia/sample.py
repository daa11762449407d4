"""The pages that the ranker learns from: those whose titles have the lowest hashes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.wikipedia.second_pass import count_words
from importer.wikipedia.titles import Titles
from records import lists
from records.hashing import text_bytes
from records.sorted_keys import counted
from store.anchors import DictionaryWriter

MOST_PAGES, MOST_BYTES = 3000, 12 << 20

_PAGES_AT_ONCE = 50


class Sample:
    def __init__(self) -> None:
        self._tables: list[pa.Table] = []
        self._highest = np.uint64(np.iinfo(np.uint64).max)

    def offer(self, texts: pa.Table) -> None:
        self._tables.append(texts.filter(lists.to_numpy(texts["key"]) <= self._highest))
        if sum(table.nbytes for table in self._tables) > 3 * MOST_BYTES or len(self._tables) > MOST_PAGES:
            self._tables = [self._lowest()]

    def write(self, titles: Titles, writer: DictionaryWriter) -> None:
        sample = self._lowest()
        pages = titles.page_of_number[lists.to_numpy(sample["number"])]
        sample = sample.filter(pages >= 0)
        texts = lists.whole(sample["text"])
        data, offsets = text_bytes(texts)
        writer.add_rows("sample_texts", data, np.diff(offsets))
        links = {name: lists.to_numpy(lists.whole(sample[name]).flatten()) for name in sample.column_names[3:]}
        writer.add_rows("sample_names", links.pop("names"), lists.lengths(sample["names"]))
        links["targets"] = titles.resolve(links["targets"])
        writer.add(sample_pages=pages[pages >= 0], **{f"sample_{name}": values for name, values in links.items()})
        pieces = (texts[start : start + _PAGES_AT_ONCE] for start in range(0, len(texts) + 1, _PAGES_AT_ONCE))
        words, spread = counted(np.concatenate([count_words(piece)[1] for piece in pieces]))
        writer.add(vocabulary=words, vocabulary_pages=spread)

    def _lowest(self) -> pa.Table:
        offered = pa.concat_tables(self._tables).sort_by("key")
        fitting = np.cumsum(lists.to_numpy(pc.binary_length(offered["text"]))).searchsorted(MOST_BYTES)
        if (count := min(int(fitting), MOST_PAGES)) < len(offered):
            self._highest = np.uint64(offered["key"][count].as_py() - 1)
        return offered.take(np.arange(count))
