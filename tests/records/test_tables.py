import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from records.tables import read_rows, write_rows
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
        ("", "no column named qid, decided_at"),
        ("qid,when\nQ1,today\n", "no column named decided_at"),
        ("qid,QID,decided_at\n", "two columns are named qid"),
        ("qid,decided_at\nQ1,to,day\n", "line 2: 3 cells"),
        ('qid,decided_at\nQ1,"today\nQ2,today\n', "as CSV"),
        ("qid,decided_at\nQ1,février\n".encode("latin-1"), "UTF-8"),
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
