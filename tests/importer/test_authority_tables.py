"""A library's list of authors as a catalog."""

import pyarrow as pa
import pytest
import xlsxwriter

from importer.table.lives import ends_of, split_headings
from records.lifetimes import first_years, lifetimes
from records.schema import TEXTS
from tests.importer.samples import records

AUTHORS = [
    ["Riverside Library: local authors"],
    [],
    ["Record no.", "Name", "Dates", "VIAF ID", "ISNI", "Titles held"],
    ["A1", "Vale, Ada", "1850-1920", 50566653, "0000 0001 2170 7484", 3],
    ["A2", "Quill,Tom", "ca. 1850–1901", "http://viaf.org/viaf/123/", None, 1],
    ["A3", "Reed, Eve, 1948-", None, None, None, 2],
    ["A4", "Moss, Al", "fl. 1820", "none yet", None, 4],
    ["Total", None, None, None, None, 10],
]


@pytest.mark.parametrize("name", ["authors.xlsx", "authors.csv"])
def test_a_librarians_spreadsheet_needs_no_option(store, run, tmp_path, name):
    with xlsxwriter.Workbook(tmp_path / "authors.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(AUTHORS):
            sheet.write_row(number, 0, row)
    (tmp_path / "authors.csv").write_text("".join(";".join(str(c or "") for c in row) + "\n" for row in AUTHORS))

    result = run("importer", "import", "authors", "--dump", tmp_path / name, "--kind", "person")

    found = records(store, "authors", "records")
    assert {key: (row["names"][-1], row["born"], row["died"], row["identifiers"]) for key, row in found.items()} == {
        "A1": ("Ada Vale", ["1850"], ["1920"], ["P214:50566653", "P213:0000000121707484"]),
        "A2": ("Tom Quill", [], ["1901"], ["P214:123"]),
        "A3": ("Eve Reed", ["1948"], [], []),
        "A4": ("Al Moss", [], [], []),
    }
    assert "column Dates: 1" in result.stdout and "column VIAF ID: 1" in result.stdout
    life = lifetimes(
        *(pa.array([found["A2"][key]], TEXTS) for key in ("born", "died", "descriptions")), are_works=False
    )
    assert list(first_years(life.born)) == [1850]


@pytest.mark.parametrize(
    ("life", "ends"),
    [
        ("(1850 – 1920)", ("1850", "1920")),
        ("1850-", ("1850", None)),
        ("1850-....", ("1850", None)),
        ("?-1920", (None, "1920")),
        ("-1920.", (None, "1920")),
        ("b. 1850", ("1850", None)),
        ("d. ca. 1920", (None, "ca. 1920")),
        ("* 1850, † 1920", ("1850", "1920")),
        ("approximately 1850-1920?", ("approximately 1850", "1920?")),
        ("1850-03-04 - 1920-05-06", ("1850-03-04", "1920-05-06")),
        ("4 March 1850 – May 6, 1920", ("4 March 1850", "May 6, 1920")),
        ("973-1048", ("973", "1048")),
        ("1850", (None, None)),
        ("1850-03", (None, None)),
        ("fl. 1850-1860", (None, None)),
        ("active 1850-1860", (None, None)),
        ("384-322 B.C.", (None, None)),
    ],
)
def test_the_ends_of_a_life(life, ends):
    assert tuple(end[0].as_py() for end in ends_of(pa.array([life]))) == ends


@pytest.mark.parametrize(
    ("heading", "parts"),
    [
        ("Twain, Mark, 1835-1910.", ("Twain, Mark", "1835-1910")),
        ("Mark Twain (1835–1910)", ("Mark Twain", "1835–1910")),
        ("Vale, Ada, d. 1920", ("Vale, Ada", "d. 1920")),
        ("Vale, Ada, active 1850-1860", ("Vale, Ada, active 1850-1860", None)),
        ("André 3000", ("André 3000", None)),
        ("Blink-182", ("Blink-182", None)),
    ],
)
def test_a_life_is_taken_off_a_name(heading, parts):
    assert tuple(part[0].as_py() for part in split_headings(pa.array([heading]))) == parts


def test_an_identifier_that_was_saved_as_a_number_is_kept(store, run, tmp_path):
    cells = ["50566650.0", "50,566,650", "50.566.650", "50\xa0566\xa0650", "5.05667E+07", "505666.5"]
    (tmp_path / "table").write_text("id;name;viaf\n" + "".join(f"{n};Ada;{cell}\n" for n, cell in enumerate(cells)))
    run("importer", "import", "authors", "--dump", tmp_path / "table", "--kind", "person")
    found = [row["identifiers"] for row in records(store, "authors", "records").values()]
    assert found == [["P214:50566650"]] * 4 + [[], []]
