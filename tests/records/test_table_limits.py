"""A small file cannot make the reader of tables take all the memory."""

import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from records.tables import read_table
from runtime.errors import CatalinkError

LONG_TEXT = "x" * 32_000


def workbook(path, *cells):
    with xlsxwriter.Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for cell in [(0, 0, "name"), *cells]:
            sheet.write_string(*cell)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(130 << 20))


def repeated_text(path, wrap=lambda texts: texts):
    texts = pa.DictionaryArray.from_arrays(np.zeros(2000, np.int32), ["x" * 1_000_000])
    pq.write_table(pa.table({"name": wrap(texts)}), path, store_schema=False, write_statistics=False)


BOMBS = {
    "an endless line": (lambda path: path.write_text("name\n" + "x" * (17 << 20)), "a line is over"),
    "an endless line of JSON": (lambda path: path.write_text('{"a": "' + "x" * (17 << 20)), "a line is over"),
    "an endless cell": (lambda path: path.write_text('name\n"' + ("x" * 999 + "\n") * 17_000), "field limit"),
    "endless rows": (lambda path: path.write_text("name" + "\n" * 20_000_001), "20,000,000 rows"),
    "endless columns": (lambda path: path.write_text("a,b\n1,2\n" + "," * 1000), "1,000 columns"),
    "a wide header": (lambda path: path.write_text("a," * 999 + "b\n" + "1,2\n" * 200_000), "200,000,000 cells"),
    "deep JSON": (lambda path: path.write_text('{"a":' * 100_000), "not a JSON object"),
    "a cell far away": (lambda path: workbook(path, (1_000_000, 90, "x")), "far from the table"),
    "a shared text": (lambda path: workbook(path, *((row, 0, LONG_TEXT) for row in range(20_000))), "the limit"),
    "a zip bomb": (zip_bomb, "it unpacks to over"),
    "Parquet of nulls": (lambda path: pq.write_table(pa.table({"a": pa.nulls(20_000_001)}), path), "rows at most"),
    "Parquet of one text": (repeated_text, "unpacked, it is over"),
    "Parquet of one nested text": (
        lambda path: repeated_text(path, lambda texts: pa.ListArray.from_arrays([0, len(texts)], texts)),
        "unpacked, it is over",
    ),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_table_past_a_limit_is_refused(tmp_path, bomb):
    write, problem = BOMBS[bomb]
    write(tmp_path / "table")
    with pytest.raises(CatalinkError, match=problem):
        read_table(tmp_path / "table")
