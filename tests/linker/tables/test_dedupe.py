import io

import numpy as np
import pandas as pd
import pytest

from linker.blocking.candidates import Candidates
from linker.tables import dedupe, score_pairs
from linker.tables.clusters import cluster, votes_of
from runtime.errors import CatalinkError
from scripts.make_people_table import people
from tests.linker.tables.samples import CLUSTERS, MEMBERS, pairwise_f1


def members():
    return pd.read_csv(io.StringIO(MEMBERS), dtype=str, keep_default_na=False)


def as_saved_in_germany():
    table = members().rename(columns=str.upper)
    table["BORN"] = pd.to_datetime(table["BORN"]).dt.strftime("%d.%m.%Y")
    table["FEE"] = table["FEE"].str.replace(".", ",")
    return ("Mitglieder 2024\n\n" + table.to_csv(sep=";", index=False, lineterminator="\r\n\r\n")).encode("latin-1")


@pytest.mark.parametrize("content", [MEMBERS.encode(), MEMBERS.encode("utf-8-sig"), as_saved_in_germany()])
def test_a_small_table_however_it_was_saved(run, tmp_path, home, content):
    (tmp_path / "members.csv").write_bytes(content)
    result = run("linker", "dedupe", tmp_path / "members.csv", "--output", tmp_path / "out.csv")
    found = pd.read_csv(tmp_path / "out.csv", dtype={"id": str})
    assert list(found["cluster"]) == CLUSTERS
    assert [found["id"].iloc[0], found["id"].iloc[-1]] == ["001", "'=1+1"]
    assert all(kind in result.stderr for kind in ("person", "date", "phone", "number"))
    assert not home.exists()


@pytest.mark.parametrize(
    ("content", "options", "problem"),
    [
        ("id,name,Born\n1,Ann,01/02/1990\n2,Bob,03/04/1991\n", [], "the column Born of"),
        ("id,name\n1,Ann\n1,Bob\n", [], "line 3: the identifier id repeats '1'"),
        (MEMBERS, ["--id", "key"], "no column named key"),
        (MEMBERS, ["--ignore", "colour"], "no column named colour"),
        (MEMBERS, ["--kind", "name=human"], "no kind of column"),
        (MEMBERS, ["--classifier", "lr"], "too few labelled or sure pairs"),
        ("id,name\n", [], "has no rows"),
        ("id\n1\n", [], "0 columns to compare"),
    ],
)
def test_bad_input_is_named(run, tmp_path, content, options, problem):
    (tmp_path / "table.csv").write_text(content)
    assert (
        problem
        in run("linker", "dedupe", tmp_path / "table.csv", *options, "--output", tmp_path / "out", code=1).stderr
    )
    assert not (tmp_path / "out").exists()


def test_an_ignored_column_named_id_may_repeat():
    assert list(dedupe(members().assign(id="x"), ignore="ID")["cluster"]) == CLUSTERS


def test_the_output_never_replaces_the_input(run, tmp_path):
    (tmp_path / "table.csv").write_text(MEMBERS)
    run("linker", "dedupe", tmp_path / "table.csv", "--output", tmp_path / "table.csv", code=2)
    assert (tmp_path / "table.csv").read_text() == MEMBERS


def test_duplicates_with_slips_are_found_among_exact_copies():
    table = people(1000)
    table = pd.concat([table, table[:400]], ignore_index=True)
    found = dedupe(table, ignore="person")
    assert list(found["id"]) == list(table.index)
    assert pairwise_f1(found["cluster"], table["person"]) > 0.98


def movers_and_housemates():
    table, others, home = people(2000), people(2000, seed=1), ["address", "city", "postcode", "phone"]
    moved = table["person"].duplicated() & (table.index % 4 == 0)
    table.loc[moved, home] = others.loc[moved, home]
    housemates = table[:500].assign(first_name=others["first_name"], born=others["born"], person=range(-500, 0))
    return pd.concat([table, housemates], ignore_index=True)


def test_labels_of_doubtful_pairs_alone_do_no_harm():
    table = movers_and_housemates()
    pairs, person = score_pairs(table, ignore="person").candidates(), table["person"].to_numpy()
    pairs["label"] = person[pairs["left_id"].astype(int)] == person[pairs["right_id"].astype(int)]
    labels = pairs.iloc[(pairs["score"] - 0.5).abs().argsort()].groupby("label").head(35)
    assert pairwise_f1(dedupe(table, ignore="person", labels=labels)["cluster"], person) > 0.95


def test_someone_who_moved_is_one_person_and_housemates_are_two():
    table = movers_and_housemates()
    assert pairwise_f1(dedupe(table, ignore="person")["cluster"], table["person"]) > 0.93


def test_a_table_without_duplicates_gets_none():
    assert dedupe(people(1000).drop_duplicates("person"), ignore="person")["cluster"].is_unique


@pytest.mark.parametrize("rows", [1, 2, 1500])
def test_copies_of_one_row_are_one_cluster(rows):
    table = pd.DataFrame({"name": ["Ann Lee"] * rows, "city": "Leeds", "born": "1990-02-01"})
    assert set(dedupe(table)["cluster"]) == {1}


def test_a_row_that_fits_two_people_does_not_join_them():
    first = {"first_name": "Quentin", "surname": "Oxley", "born": "1950-01-20", "city": "Leeds", "phone": "01134960000"}
    second = first | {"born": "1987-09-13", "city": "Perth", "phone": "0855501234"}
    bridge = {"first_name": "Quentin", "surname": "Oxley"}
    table = pd.concat([pd.DataFrame([first, first, second, second, bridge]), people(500)], ignore_index=True)
    found = dedupe(table, ignore="person")["cluster"]
    assert found[0] == found[1] != found[2] == found[3]


def test_one_strong_pair_does_not_chain_two_clusters():
    pairs = Candidates(np.array([0, 1, 2]), np.array([1, 2, 3]))
    assert list(cluster(pairs, np.array([0.99, 0.98, 0.99]), 5, 0.5)) == [0, 0, 2, 2, 4]
    triangle = Candidates(np.array([0, 1, 0]), np.array([1, 2, 2]))
    assert list(cluster(triangle, votes_of(np.array([0.999, 0.99, 0.001])), 3, 0.5)) == [0, 0, 2]


def test_labels_overrule_scores():
    labels = pd.DataFrame({"left_id": ["006", "005"], "right_id": ["007", "=1+1"], "label": ["no", "yes"]})
    found = dedupe(members(), labels=labels)["cluster"]
    assert found[5] != found[6] and found[4] == found[9]
    chain = pd.DataFrame({"left_id": ["001", "002", "001"], "right_id": ["002", "003", "003"], "label": [1, 1, 0]})
    with pytest.raises(CatalinkError, match="line 3: this pair is no match, but other labels join"):
        dedupe(members(), labels=chain)


def test_candidates_come_with_both_rows():
    pair = score_pairs(members()).candidates(with_rows=True).query("left_id == '003' and right_id == '004'").iloc[0]
    assert (pair["left.name"], pair["right.name"]) == ("John Smith", "Jon Smith") and pair["score"] > 0.5


@pytest.mark.parametrize(("joined", "parted"), [("a", "b"), ("b", "a")])
def test_labels_may_send_equal_rows_different_ways(joined, parted):
    table = pd.DataFrame({"id": list("abcd"), "name": ["Ann Lee", "Ann Lee", "Ann Lee", "Ann Ray"]})
    labels = pd.DataFrame({"left_id": [joined, parted], "right_id": ["d", "d"], "label": [1, 0]})
    found = dedupe(table, labels=labels).set_index("id")["cluster"]
    assert found[joined] == found["d"] != found[parted] and found["c"] == found["a"]


def test_what_is_passed_over_is_said(run, tmp_path):
    (tmp_path / "in.csv").write_text("Members\n\nmember_id,name,city\n7,Ann Lee,York\n7,Bob Ray,Hull\n")
    said = " ".join(run("linker", "dedupe", tmp_path / "in.csv", "--output", tmp_path / "out.csv").stderr.split())
    assert "line 3 was taken for the header" in said and "the identifier member_id repeats '7' of line 4" in said
