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

MOST_PAGES, MOST_BYTES = 3000, 16 << 20

_PAGES_AT_ONCE, _BYTES_PER_LINK = 50, 24


class Sample:
    def __init__(self) -> None:
        self._tables: list[pa.Table] = []
        self._added_bytes = 0
        self._highest = np.uint64(np.iinfo(np.uint64).max)

    def offer(self, texts: pa.Table) -> None:
        low = texts.filter(lists.to_numpy(texts["key"]) <= self._highest)
        if len(low) or not self._tables:
            self._tables.append(low)
            self._added_bytes += low.nbytes
        if self._added_bytes > MOST_BYTES:
            self._tables, self._added_bytes = [self._lowest()], 0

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
        sizes = lists.to_numpy(pc.binary_length(offered["text"])) + _BYTES_PER_LINK * lists.lengths(offered["names"])
        fitting = np.cumsum(sizes).searchsorted(MOST_BYTES)
        if (count := min(int(fitting), MOST_PAGES)) < len(offered):
            self._highest = np.uint64(offered["key"][count].as_py() - 1)
        return offered.take(np.arange(count))
