"""Labelling pairs of rows for `linker match` and `linker dedupe`."""

import pytest

from catalink.web.app import make_app
from linker.tables import dedupe
from linker.tables.api import prepare
from linker.tables.labelling import Labelling
from runtime.errors import CatalinkError
from tests.catalink.web.pages import asked, judge, parsed
from tests.linker.tables.samples import MEMBERS, two_tables


@pytest.fixture
def members(tmp_path):
    (tmp_path / "members.csv").write_text(MEMBERS, encoding="utf-8")
    return tmp_path / "members.csv"


def client_for(store, labels, *tables):
    return make_app(store, labelling=Labelling(prepare(*tables), labels)).test_client()


def test_the_questions_have_both_answers_and_are_not_repeated(store, tmp_path):
    left, right, truth = two_tables()
    matches, labels, said = set(truth.astype(str).itertuples(index=False, name=None)), tmp_path / "labels.csv", {}
    client = client_for(store, labels, left, right)
    html = client.get("/label").text
    assert parsed(html).select(".card .mark") and parsed(html).select(".why li")
    for _ in range(30):
        pair = asked(html)
        said[pair] = int(pair in matches)
        html = judge(client, pair, "right" if said[pair] else "wrong", "/label")["html"]
    assert len(said) == 30 and 3 <= sum(said.values()) <= 27
    assert labels.read_text().split() == ["left_id,right_id,label", *(f"{a},{b},{n}" for (a, b), n in said.items())]
    assert asked(client_for(store, labels, left, right).get("/label").text) not in said


def test_labels_are_obeyed_undone_and_never_contradict_each_other(store, members, tmp_path):
    labels = tmp_path / "labels.csv"
    client = client_for(store, labels, members)
    for pair, verdict in {("003", "004"): "right", ("005", "004"): "right", ("=1+1", "001"): "unsure"}.items():
        judge(client, pair, verdict, "/label")
    assert "other labels join" in judge(client, ("003", "005"), "wrong", "/label", code=409)["error"]
    assert "is not in" in judge(client, ("003", "999"), "wrong", "/label", code=409)["error"]
    assert dedupe(members, labels=labels)["cluster"][2:5].nunique() == 1
    assert judge(client, ("004", "005"), "undone", "/label")["before"] == "right"
    assert labels.read_text().split() == ["left_id,right_id,label", "003,004,1", "'=1+1,001,unsure"]


def test_a_file_from_a_spreadsheet_loses_nothing(store, members, tmp_path):
    labels, saved = tmp_path / "labels.csv", "Checked in May\nLeft ID;Right ID;Label;Note\n001;002;yes;by phone\n"
    labels.write_text(saved)
    judge(client_for(store, labels, members), ("003", "005"), "wrong", "/label")
    assert labels.read_text().splitlines() == ["Left ID,Right ID,Label,Note", "001,002,yes,by phone", "003,005,0,"]
    assert (tmp_path / "labels.csv.original").read_text() == saved


def test_labels_never_replace_another_file(members, tmp_path, run):
    for path, reason in {members: "is an input", tmp_path / "labels.xlsx": "must end in .csv"}.items():
        with pytest.raises(CatalinkError, match=reason):
            Labelling(prepare(members), path)
    assert "--labels goes with" in run("serve", "--dedupe", members, code=2).stderr
