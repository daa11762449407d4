import csv
from datetime import date

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from records.tables import from_frame, read_rows, read_table, write_rows
from runtime.errors import CatalinkError


def read(tmp_path, content):
    (tmp_path / "table.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return [(row["qid"], row["decided_at"]) for row in read_rows(tmp_path / "table.csv", ["qid", "decided_at"])]


@pytest.mark.parametrize(
    "text",
    [
        "qid,decided_at\nQ1,today",
        "\ufeffQID ;Decided at\r\n Q1 ; today\r\n;\r\n\r\n",
        "sep=;\nMy verdicts, all of them\n\ndecided-at\tnote\tqid\rtoday\ta, b; c\tQ1\r",
        '"qid", "decided_at",\n"Q1", "today",\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == [("Q1", "today")]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("qid,when\nQ1,today\n", "no column named decided_at"),
        ("qid,QID,decided_at\n", "two columns are named qid"),
        ("qid,decided_at\nQ1,to,day\n", "line 2: 3 cells"),
        ('qid,decided_at\nQ1,"today\nQ2,today\n', "as CSV"),
        (b"\x89PNG\0\0", "not CSV, Excel"),
        (b"PK\x03\x04 cut off", "as a workbook"),
        (b"PAR1 cut off", "as Parquet"),
        ('{"qid": "Q1"}\n{"qid":', "line 2: not a JSON object"),
        ('{"qid": ' + "[" * 30 + "1" + "]" * 30 + "}", "nested more than"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, problem):
    with pytest.raises(CatalinkError, match=problem):
        read(tmp_path, content)


@given(st.lists(st.text("=+-@'\"|,;\t\n 1aé😀").map(str.strip), min_size=1))
def test_any_text_comes_back_and_none_is_a_formula(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_rows(path, ["number", "text"], enumerate(texts))
    assert [row["text"] for row in read_rows(path, ["text"])] == texts
    with path.open(encoding="utf-8", newline="") as file:
        cells = [row["text"] for row in csv.DictReader(file)]
    assert not any(cell.startswith(("=", "+", "@")) or (cell[:1] == "-" and cell.strip("-1")) for cell in cells)


PEOPLE = {
    "ID": ["007", "008", "010"],
    "Name": ["Na", "Null", "José Müller"],
    "Born": ["1952-03-11", None, "1960-01-02"],
}
PEOPLE_CSV = "ID,Name,Born\n007,Na,1952-03-11\n008,Null,\n010,José Müller,1960-01-02\n"


def cells(table):
    return {header: column.to_pylist() for header, column in table.columns.items()}


@pytest.mark.parametrize(
    "content",
    [
        PEOPLE_CSV.encode(),
        PEOPLE_CSV.encode("latin-1"),
        PEOPLE_CSV.replace(",", "\t").encode("utf-16"),
        PEOPLE_CSV.replace(",", ";").replace("\n", "\r\n;;\r\n").encode("utf-8-sig"),
        f"Our people\nExported,today\n\n{PEOPLE_CSV}".encode(),
        f"Our people,,\n,,\n{PEOPLE_CSV}".replace("Null,", "Null").encode(),
    ],
)
def test_the_header_is_found_without_knowing_its_names(tmp_path, content):
    (tmp_path / "people").write_bytes(content)
    assert cells(read_table(tmp_path / "people")) == PEOPLE


def test_every_format_gives_the_same_cells(tmp_path):
    frame = pd.DataFrame(PEOPLE | {"Born": [date(1952, 3, 11), None, date(1960, 1, 2)], "Zip": [60640, None, 1.5]})
    frame.to_parquet(tmp_path / "people.parquet")
    frame.to_excel(tmp_path / "people.xlsx", startrow=2, startcol=1, index=False, engine="xlsxwriter")
    frame.assign(Born=PEOPLE["Born"]).to_json(tmp_path / "people.jsonl.gz", orient="records", lines=True)
    for table in [*map(read_table, tmp_path.glob("people.*")), from_frame(frame)]:
        assert cells(table) == PEOPLE | {"Zip": ["60640", None, "1.5"]}


def test_nested_values_become_columns():
    nested = [{"city": "Rome", "tags": ["a", "b"]}, None]
    expected = {"at.city": ["Rome", None], "at.tags": ["a; b", None]}
    assert cells(from_frame(pd.DataFrame({"at": nested}))) == expected
    assert cells(from_frame(pd.DataFrame({"at": ['{"city": "Rome", "tags": ["a", "b"]}', None]}))) == expected
    assert cells(from_frame(pd.DataFrame({"mixed": [1, "a", None]}))) == {"mixed": ["1", "a", None]}


@pytest.mark.parametrize(
    ("column", "problem"),
    [
        ("id", "line 5: the identifier Id repeats '1' of line 2"),
        ("key", "line 3: the identifier Key is empty"),
        ("x", "no column named x; it has Id, Key"),
    ],
)
def test_bad_identifiers_are_named(tmp_path, column, problem):
    (tmp_path / "table.csv").write_text("Id,Key\n1,a\n01,\n\n1,c\n")
    with pytest.raises(CatalinkError, match=problem):
        read_table(tmp_path / "table.csv").identifiers(column)


@pytest.mark.parametrize(("text", "problem"), [("", "is empty"), ("\ufeff", "is empty"), ('[{"a":1}]', "JSON Lines")])
def test_a_file_without_a_table_gets_one_message(tmp_path, caplog, text, problem):
    with pytest.raises(CatalinkError, match=problem):
        read(tmp_path, text)
    assert not caplog.records


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Émile Zola", "Søren Kierkegaard", "François Mauriac"]),
        ("cp1250", ["Antonín Dvořák", "Karel Čapek", "Božena Němcová"]),
        ("cp1251", ["Лев Толстой", "Анна Ахматова"]),
        ("cp1253", ["Νίκος Καζαντζάκης", "Όμηρος"]),
        ("cp932", ["夏目漱石", "村上春樹"]),
    ],
)
def test_a_table_in_a_windows_encoding_keeps_its_letters(tmp_path, encoding, names):
    (tmp_path / "table").write_text("".join(f"{name},1\n" for name in ["name", *names]), encoding)
    assert read_table(tmp_path / "table")["name"].to_pylist() == names


def test_a_workbook_gives_its_first_visible_sheet_with_the_rows_own_numbers(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book") as book:
        hidden, sheet = book.add_worksheet("Lists"), book.add_worksheet("Authors")
        hidden.write_column("A1", ["choices", "yes"])
        sheet.write_column("C3", ["viaf", 50566653, None, 1234567890123456789012.0])
        sheet.activate()
        hidden.hide()
    table = read_table(tmp_path / "book")
    assert (cells(table), list(table.lines)) == ({"viaf": ["50566653", "1.23456789012346E+21"]}, [4, 6])
    assert cells(read_table(tmp_path / "book", sheet="lists")) == {"choices": ["yes"]}
    with pytest.raises(CatalinkError, match="no sheet Works; it has Lists, Authors"):
        read_table(tmp_path / "book", sheet="Works")


@pytest.mark.parametrize(
    "last", ["Total,,", "TOTAL:,2,1", ",Total,30", "Summe,2,30", "Total: 2 authors,,", ",Grand total,"]
)
def test_a_row_of_totals_is_no_record(tmp_path, last):
    (tmp_path / "table").write_text(f"id,name,books\n1,Ada,10\n2,Eve,20\n\n{last}\n")
    assert read_table(tmp_path / "table")["name"].to_pylist() == ["Ada", "Eve"]


@pytest.mark.parametrize("last", ["Total,1924,", "Total,1924,Paris", "Total Recall,,", "Sum 41,,"])
def test_a_record_named_total_stays(tmp_path, last):
    (tmp_path / "table").write_text(f"name,founded,seat\nShell,1907,London\nEni,1953,\n{last}\n")
    assert len(read_table(tmp_path / "table")) == 3


def test_a_cell_may_hold_a_long_text(tmp_path):
    text = "A sentence, and more.\n" * 20_000 + "End"
    (path := tmp_path / "papers.csv").write_text(f'title,text\nFirst,Short\nSecond,"{text}"\n')
    assert [row["text"] for row in read_rows(path, ["text"])] == ["Short", text]
