"""Damaged input is read or refused, and never ends in another error. FUZZ_ROUNDS=1000 makes a long run."""

import io
import os
import random
import re
import tarfile
import zipfile
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pytest

from catalink.demo.dumps import write_dumps
from catalink.demo.world import make_world
from importer.adapters import adapter_for
from importer.table.mapping import map_columns
from importer.table.reading import read_records
from records import identifiers, numbers, urls
from records.catalogs import built_in_catalogs
from records.own_catalogs import Declaration
from records.tables import read_table
from records.written_dates import DAY_FIRST, parse_dates
from runtime.errors import CatalinkError
from runtime.files import emptied, read_whole
from runtime.http import HttpSettings
from runtime.settings import settings_file

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 12))
PIECES = [
    *(bytes([byte]) for byte in b"\t\n\r\0\"'<>&\\,;[]{}=-./%: \xff\x1f"),
    *(
        b"\\N",
        b"9" * 30,
        b"-2147483648",
        b"2147483647",
        b"0",
        b"1e999",
        b"&#0;",
        b"&x;",
        b"<![CDATA[",
        b"<!--",
        b"null",
    ),
    *(b"</artist>", b"<master>", b"<a>" * 300, b"[" * 2000, *(each.encode() for each in "\ufdd0\ufeff\u2028٣²😀")),
]
TABLE = pd.DataFrame(
    {
        "id": ["007", "8", "9"],
        "name": ["Vale, Ada, 1850-1920", "José Müller", "Na"],
        "born": ["13/05/1901", "ca. 1850", "4 May 1950"],
        "dates": ["1850-", "d. 1920", None],
        "viaf": ["12", "https://viaf.org/viaf/34", None],
        "coordinates": ["48.5, -2.25", "48°51′N 2°21′E", "POINT(2.35 48.86)"],
        "url": ["vale.org", "https://www.imdb.com/name/nm0000001/", "http://x.org/%C3%A9"],
        "aliases": [["A. Vale"], [], ["N", "M"]],
    }
)


def damaged(content, rng):
    """Bytes are cut, doubled or put in, or a word gives way to an awkward one."""
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 1, 5, 50])
        if rng.random() < 0.4 and (word := re.compile(rb"\w+").search(content, start)):
            start, end = word.span()
        piece = rng.choice([b"", content[start:end] * 2, rng.randbytes(end - start), *rng.sample(PIECES, 5)])
        content = content[:start] + piece + content[end:]
    return content


def damaged_tar(content, rng):
    """A table, or a header under a sound checksum."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(content)) as old, tarfile.open(fileobj=packed, mode="w") as new:
        chosen = rng.choice(old.getmembers())
        for member in old:
            text = old.extractfile(member).read()
            if member is chosen and rng.random() < 0.3:
                member.type = bytes([rng.choice(b"xgLKS125")])
            elif member is chosen:
                text = damaged(text, rng)
            member.size = len(text)
            new.addfile(member, io.BytesIO(text))
    return packed.getvalue()


def damaged_zip(content, rng):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), rng) if "sheet1" in name else old.read(name))
    return packed.getvalue()


def variants(content, rounds=ROUNDS):
    inside = damaged_zip if content.startswith(b"PK") else damaged_tar if content[257:262] == b"ustar" else damaged
    for seed in range(rounds):
        print("seed", seed)
        yield (inside if seed % 4 else damaged)(content, random.Random(seed))


@pytest.mark.parametrize("catalog", built_in_catalogs())
def test_a_damaged_dump(tmp_path, catalog):
    adapter, path, rows = adapter_for(built_in_catalogs()[catalog]), tmp_path / "damaged", 0
    for dump in write_dumps(make_world(size=10), catalog, tmp_path):
        for content in variants(read_whole(dump, 1 << 20)):
            path.write_bytes(content)
            with suppress(CatalinkError), emptied(tmp_path / "scratch"):
                adapter.identify(path)
                for batch in (each for supply in adapter.read(path, tmp_path / "scratch") for each in supply.batches):
                    batch.validate(full=True)
                    rows += len(batch)
    assert rows


WRITERS = {
    "csv": lambda path: TABLE.to_csv(path, index=False),
    "jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "parquet": lambda path: TABLE.to_parquet(path, compression=None),
    "xlsx": lambda path: TABLE.to_excel(path, index=False, engine="xlsxwriter"),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_a_damaged_table(tmp_path, ending):
    def read():
        table = read_table(path)
        columns = map_columns(table, Declaration("person", ""))
        return read_records(table, Declaration("person", "", columns=columns)).table

    WRITERS[ending](path := tmp_path / f"table.{ending}")
    assert len(read()) == len(TABLE)
    for content in variants(path.read_bytes()):
        path.write_bytes(content)
        with suppress(CatalinkError):
            read().validate(full=True)


def test_damaged_values():
    sound = [
        *TABLE.drop(columns="aliases").stack(),
        "1.234,5",
        "3:25",
        "30330",
        "1952-03-11T10:00Z",
        "+44 20 7946 0000",
    ]
    texts = pa.array([each.decode(errors="ignore") for text in sound for each in variants(text.encode(), 10 * ROUNDS)])
    parsers = [
        numbers.parse_numbers,
        numbers.parse_durations,
        numbers.parse_phones,
        urls.canonical,
        identifiers.from_urls,
    ]
    parsers += [lambda texts: numbers.parse_points(texts)[0], lambda texts: parse_dates(texts, "", DAY_FIRST)]
    assert [len(parse(texts)) for parse in parsers] == [len(texts)] * len(parsers)


def test_damaged_settings(home):
    home.mkdir()
    for content in variants(b'contact = "me"\n[http]\nattempts = 2\ntimeout = 1.5\n', 10 * ROUNDS):
        settings_file().write_bytes(content)
        with suppress(CatalinkError):
            assert HttpSettings.load().attempts > 0
