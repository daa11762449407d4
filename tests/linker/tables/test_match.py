import json

import numpy as np
import pandas as pd
import pytest

from linker.blocking.candidates import Candidates
from linker.tables import match, score_pairs
from linker.tables.api import prepare
from linker.tables.blocking import Sides
from linker.tables.features import pair_features
from linker.tables.labels import Labels
from linker.tables.training_pairs import more_pairs, with_missing_values
from runtime.errors import CatalinkError
from tests.linker.quick import needs_xgboost
from tests.linker.tables.samples import f1, labelled, two_tables


def lined_up(task):
    return {groups[0].name: groups[1].name for groups in task.layout.fields}


def test_columns_are_lined_up_and_can_be_corrected():
    left, right, _ = two_tables()
    expected = {"first_name + surname": "Full name", "born": "DOB", "address": "Where", "city": "Town", "phone": "Tel"}
    assert lined_up(prepare(left, right)) == expected | {"postcode": "postcode"}
    corrected = lined_up(prepare(left, right, align={"CITY": "where"}, ignore=["postcode"]))
    assert corrected["city"] == "Where" and "postcode" not in corrected
    assert prepare(left, right, kinds={"Where": "title"}).fields[2].kind == "title"


def test_matching_needs_no_labels():
    left, right, truth = two_tables()
    found = match(left, right)
    assert list(found) == ["left_id", "right_id", "score", "decision"]
    assert f1(found, truth) > 0.98


@pytest.mark.parametrize(
    ("count", "settings"),
    [
        (200, {}),
        (200, {"classifier": "lr", "more_pairs": ["hard", "balanced"]}),
        (5, {}),
        (5, {"classifier": "lightgbm"}),
    ],
)
def test_matching_with_many_labels_or_few(count, settings):
    left, right, truth = two_tables()
    assert f1(match(left, right, labels=labelled(truth[:count]), **settings), truth) > 0.97


def test_labels_may_be_matches_alone():
    left, right, truth = two_tables()
    assert f1(match(left, right, labels=truth[:100]), truth) > 0.97


def test_a_tie_is_uncertain_unless_the_table_is_full_of_duplicates():
    left, right, truth = two_tables()
    copies = right.assign(id=right["id"] + 10_000)
    tied = match(left, pd.concat([right, copies[:1]]))
    assert (
        list(tied[tied["right_id"] % 10_000 == right["id"].iloc[0]].query("score > 0.1")["decision"])
        == ["uncertain"] * 2
    )
    doubled = pd.concat([truth, truth.assign(right_id=truth["right_id"] + 10_000)])
    assert f1(match(left, pd.concat([right, copies])), doubled) > 0.97


@pytest.fixture
def files(tmp_path):
    left, right, truth = two_tables()
    left.to_parquet(tmp_path / "left.parquet")
    right.to_excel(tmp_path / "right.xlsx", index=False, engine="xlsxwriter")
    labelled(truth).to_csv(tmp_path / "labels.csv", index=False)
    return tmp_path / "left.parquet", tmp_path / "right.xlsx"


def test_given_pairs_are_answered_in_their_order(run, tmp_path, files):
    asked = labelled(two_tables()[2][:20]).sample(frac=1, random_state=0, ignore_index=True)
    asked.assign(label=1 - asked["label"]).to_csv(tmp_path / "pairs.csv", index=False)
    run("linker", "match", *files, "--pairs", tmp_path / "pairs.csv", "--output", tmp_path / "out.csv")
    found = pd.read_csv(tmp_path / "out.csv")
    assert found[["left_id", "right_id"]].equals(asked[["left_id", "right_id"]])
    assert list(found["decision"] != "no_match") == list(asked["label"] == 1)


@pytest.mark.parametrize(
    ("labels", "problem"),
    [
        ({"left_id": ["x"], "right_id": ["b"], "label": [1]}, "the left_id 'x' is not in the left table"),
        ({"left_id": ["a"], "right_id": ["b"], "label": ["maybe"]}, "the label 'maybe' is not"),
        ({"left_id": ["a"] * 2, "right_id": ["b"] * 2, "label": [1, 0]}, "line 2: line 1 says the opposite"),
        ({"left_id": ["a"], "right_id": ["b"], "same": [0]}, "no column named label"),
    ],
)
def test_bad_labels_are_named(labels, problem):
    left, right = (pd.DataFrame({"id": [each], "name": ["Ann"]}) for each in "ab")
    with pytest.raises(CatalinkError, match=problem):
        match(left, right, labels=pd.DataFrame(labels))


def test_places_match_across_the_date_line_and_a_chain_is_told_apart_by_distance():
    names = ["Dateline Cafe", "Corner Shop", "Corner Shop", "Lighthouse"]
    left = pd.DataFrame({"name": names, "lat": [-16.8, 51.5, 48.85, 10], "lon": [179.9999, -0.12, 2.35, 10]})
    points = ["-16.8, -179.9999", "51.5001, -0.12", "48.85, 2.3501", "10.0001, 10.0"]
    right = pd.DataFrame({"title": ["The Dateline Café", "Corner Shop", "Corner Shop", "Phare"], "position": points})
    scored = score_pairs(left, right)
    found = scored.candidates().set_index(["left_id", "right_id"])["score"]
    assert found[found > 0.5].index.tolist()[:3] == [("0", "0"), ("1", "1"), ("2", "2")]
    assert ("3", "3") in found.index
    features = pair_features(scored.task.fields, Candidates(np.array([0]), np.array([4]))).iloc[0]
    assert features["1_longitude_gap"] == pytest.approx(0.0002, abs=1e-6)
    assert 10 ** -features["1_likeness"] - 1 == pytest.approx(21.3, abs=0.1)


def test_a_position_alone_gives_candidates():
    left, right = (pd.DataFrame({"point": [text]}) for text in ("1.5, 2.5", "1.5, 2.50001"))
    assert len(match(left, right)) == 1


def test_the_papers_category_overlap():
    task = prepare(
        *(pd.DataFrame({"categories": [text]}) for text in ("Bars, Coffee Shops", "Coffee Shops,Parks,Zoos"))
    )
    features = pair_features(task.fields, Candidates(np.array([0]), np.array([1])))
    assert features["0_category_overlap"][0] == pytest.approx(1 / 6)


def test_the_three_ways_to_more_pairs():
    labels = Labels(Candidates(np.array([0, 1, 3]), np.array([1, 2, 4])), np.ones(3))
    alike, doubted = Candidates(np.array([0, 3, 7]), np.array([5, 6, 8])), np.array([True, False, True])

    def made(way):
        found = more_pairs(labels, [way], Sides(100), alike, doubted)
        return dict(zip(zip(found.pairs.item, found.pairs.row, strict=True), found.values, strict=True))

    assert made("hard") == {(0, 1): 1, (1, 2): 1, (3, 4): 1, (0, 2): 1, (0, 5): 0}
    assert sorted(made("random").values()) == sorted(made("balanced").values()) == [0, 0, 0, 1, 1, 1]
    features, pairs = with_missing_values(pd.DataFrame(1.0, range(40), ["0_a", "0_b", "1_a"]), np.arange(40), 2)
    assert len(pairs) > 40 and set(features[40:].isna().sum(axis=1)) == {1, 2}


@needs_xgboost
def test_the_table_of_seven(run, tmp_path, files):
    options = ["--labels", tmp_path / "labels.csv", "--top", "xgboost", "--paper-features", "--json"]
    rows = json.loads(run("linker", "bagging", *files, *options).stdout)
    assert [row["join"] for row in rows] == [f"e{number}" for number in range(1, 8)]
    assert min(row[name] for row in rows for name in ("accuracy", "precision", "recall", "f1")) > 0.9


def test_only_labels_or_a_threshold_make_a_pair_confident():
    left, right, truth = two_tables()

    def confident(**settings):
        return len(match(left, right, **settings).query("decision == 'confident'"))

    assert confident() == 0 and confident(threshold=0.99) > 0.9 * len(truth)
    assert confident(labels=truth[:100], precision=0.9) == 100  # Matches alone can show no error.
    assert confident(labels=labelled(truth[:100])) == 100
    assert confident(labels=labelled(truth[:100]), precision=0.9) > 0.9 * len(truth)


def test_a_label_does_not_vouch_for_itself():
    left, right, truth = two_tables()
    labels = labelled(truth[:200])
    labels.loc[:29, "label"] = 0  # Nothing tells these from the matches, so no score has a precision of 0.95.
    assert score_pairs(left, right, labels=labels, precision=0.95).threshold == np.inf


def test_two_sheets_of_one_workbook(run, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx", engine="xlsxwriter") as writer:
        for sheet in ("old", "new"):
            pd.DataFrame({"id": [sheet], "name": ["Ann Lee"]}).to_excel(writer, sheet_name=sheet, index=False)
    arguments = "linker", "match", book, book, "--sheet", "Old", "--sheet", "New", "--output"
    run(*arguments, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").iloc[0, :2].tolist() == ["old", "new"]
    assert "written as CSV" in run(*arguments, tmp_path / "out.xlsx", code=2).stderr


def test_em_refuses_a_parameter_that_it_would_not_use():
    with pytest.raises(CatalinkError, match="takes no --param"):
        match(*two_tables()[:2], classifier="em", params=["iterations=3"])
