"""Training, linking and evaluating on a made-up catalog."""

import csv
import io
import json
import shutil

import pyarrow as pa
import pytest

from linker.options import Options
from linker.tasks import evaluate, link, train
from store.database import Store
from store.parts import holdings_of, redirects_of
from store.writing import replacing
from tests.linker.world import make_world

ACTOR = {"occupations": ["Q33999"], "gender": "female"}


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    """One trained store, with an item for each case. `cases` has its QID, and the record that it is about."""
    store, world, cases = Store(tmp_path_factory.mktemp("linking")), make_world(), {}

    def case(label, name, item, record):
        tid = world.add_record(name, **record)
        cases[label] = world.add_item(name, **item), tid

    dated = ACTOR | {"born": ["1950"]}
    case("plain", "Quentina Wharf", dated, dated)
    case("name alone", "Xerxes Oyelaran", {"gender": "male"}, {"gender": "male"})
    case("other gender", "Yolanda Quirke", dated | {"gender": "male"}, dated)
    case("tie", "Wilhelmina Ashcroft", dated, dated)
    world.add_record("Wilhelmina Ashcroft", **dated)
    case("wanted twice", "Horatia Chubb", dated, dated)
    cases["rival"] = world.add_item("Horatia Chubb", **dated), cases["wanted twice"][1]
    case("other spelling", "Jacqueline Whitworth", dated, dated)
    world.items[-1]["names"] = ["Jacqueline Anne Whitworth"]
    case("linked back", "Stage Name", {}, {"urls": [f"https://www.wikidata.org/wiki/Q{len(world.items) + 1}"]})
    world.items[-1]["names"] = ["Cuthbert Hollyhock"]
    case("linked elsewhere", "Eustacia Wycherley", dated, dated | {"urls": ["https://www.wikidata.org/wiki/Q999999"]})
    case("deprecated", "Ophelia Throckmorton", dated, dated)
    case("held by another", "Hyacinth Cholmondeley", dated, dated)
    case("held as an old identifier", "Aloysia Ffrench", dated, dated)
    case("says it has none", "Euphemia Crouch", dated | {"extras": ["novalue:P345"]}, dated)
    holdings = [(*cases["deprecated"], "deprecated"), ("Q888888", cases["held by another"][1], "normal")]
    holdings.append(("Q777777", "nm9999999", "normal"))
    redirect = {"old_id": ["nm9999999"], "new_id": [cases["held as an old identifier"][1]]}
    with replacing(store) as replacement:
        table = pa.table(list(zip(*holdings, strict=True)), names=["qid", "tid", "rank"])
        replacement.write(holdings_of(world.entity.collection), [table], source="made up")
        replacement.write(redirects_of(world.entity.collection), [pa.table(redirect)], source="made up")
    train(store, world.save(store).entity)
    return store, world, cases


def linked_with(staged, **options):
    store, world, cases = staged
    link(store, world.entity, options=Options(**options))
    links = world.links(store)
    about = {label: links.get(qid, {}) for label, (qid, _) in cases.items()}
    return links, {label: row if row.get("tid") == cases[label][1] else None for label, row in about.items()}


@pytest.fixture(scope="module")
def linked(staged):
    return linked_with(staged)


def test_confident_links_are_right_and_most_are_found(staged, linked):
    _, world, cases = staged
    special = {qid for qid, _ in cases.values()}
    sure = {qid: row["tid"] for qid, row in linked[0].items() if row["decision"] == "confident" and qid not in special}
    assert sure.items() <= world.truth.items()
    assert len(sure) >= 0.9 * len(world.truth)
    assert linked[1]["plain"]["decision"] == "confident"


@pytest.mark.parametrize(
    ("label", "reason"),
    [
        ("name alone", "nothing agrees but the name"),
        ("other gender", "the genders differ"),
        ("tie", "another record fits as well"),
        ("wanted twice", "another item fits the record as well"),
        ("rival", "another item fits the record as well"),
    ],
)
def test_doubts_hold_at_any_threshold(staged, linked, label, reason):
    for row in (linked[1][label], linked_with(staged, threshold=0.0)[1][label]):
        assert row["decision"] != "confident"
        assert row["reason"] == reason


def test_no_threshold_gives_one_record_to_two_items(staged):
    confident = [row["tid"] for row in linked_with(staged, threshold=0.0)[0].values() if row["decision"] == "confident"]
    assert confident and len(confident) == len(set(confident))


def test_a_tie_is_uncertain(linked):
    assert [linked[1][label]["decision"] for label in ("tie", "wanted twice", "rival")] == ["uncertain"] * 3


@pytest.mark.parametrize("label", ["deprecated", "held by another", "held as an old identifier", "says it has none"])
def test_what_is_never_proposed(linked, label):
    assert linked[1][label] is None


def test_the_catalogs_own_link_decides(linked):
    back, elsewhere = linked[1]["linked back"], linked[1]["linked elsewhere"]
    assert (back["score"], back["decision"], back["method"]) == (1, "confident", "rule")
    assert (elsewhere["score"], elsewhere["decision"]) == (0, "no_match")


def test_the_name_rule(staged, linked):
    ruled = linked_with(staged, name_rule=True)[1]
    assert linked[1]["other spelling"]["score"] > 0.5
    assert (ruled["other spelling"]["score"], ruled["other spelling"]["decision"]) == (0, "no_match")
    assert ruled["plain"]["decision"] == ruled["linked back"]["decision"] == "confident"


def test_evaluation_counts_what_blocking_misses_and_what_the_dump_lacks(store):
    world = make_world(100, 0, 100)
    for item in world.items[:20]:
        item["names"] = [f"Q{item['id']}"]
    for number in range(25):
        world.add_item("Gone Away", tid=f"nm999{number:04d}")
    result = evaluate(store, world.save(store).entity, folds=2)
    assert result.not_in_dump == pytest.approx(0.2)
    assert result.blocking_recall == pytest.approx(80 / 125, abs=0.01)
    assert 0.55 < result.recall.mean <= result.blocking_recall + 1e-9
    assert result.precision.mean > 0.9


def test_evaluation_applies_the_rules(store):
    entity = make_world(100, 0, 100).save(store).entity
    plain, ruled = (evaluate(store, entity, folds=2, options=Options(name_rule=rule)) for rule in (False, True))
    assert plain.recall.mean > 0.95 and ruled.recall.mean <= 0.9  # One label in ten has a middle name.


def test_commands_on_each_engine_and_from_an_empty_cache(any_store, run, tmp_path):
    world = make_world(60, 20, 60).save(any_store)
    run("linker", "train", "imdb", "person")
    first = run("linker", "link", "imdb", "person")
    rows = list(csv.DictReader(io.StringIO(first.stdout)))
    assert list(rows[0])[:4] == ["qid", "tid", "score", "decision"]
    assert {row["qid"]: row["tid"] for row in rows if float(row["score"]) > 0.5} == world.truth
    assert "confident" not in {row["decision"] for row in rows}
    assert "No link is confident" in first.stderr and "230 linked items" in first.stderr
    shutil.rmtree(any_store.home / "cache")
    run("linker", "train", "imdb", "person")
    run("linker", "link", "imdb", "person", "--output", tmp_path / "links.csv")
    assert (tmp_path / "links.csv").read_text() == first.stdout


def test_the_order_of_the_items_changes_nothing_and_an_import_or_upgrade_trains_again(store, run, monkeypatch):
    world = make_world(60, 20, 60).save(store)
    run("linker", "train", "imdb", "person")
    first = run("linker", "link", "imdb", "person").stdout
    world.items.reverse()
    world.save(store)
    second = run("linker", "link", "imdb", "person")
    assert "trained again" in second.stderr and second.stdout == first
    monkeypatch.setattr("linker.inputs.software", lambda: "upgraded")
    assert "trained again" in run("linker", "link", "imdb", "person", "--floor", 0.3).stderr


def test_evaluate_with_no_arguments_covers_what_is_imported(store, run):
    make_world(40, 0, 40).save(store)
    (result,) = json.loads(run("linker", "evaluate", "--k-folds", "2", "--json").stdout)
    assert (result["catalog"], result["entity"], result["items"]) == ("imdb", "person", 40)
    assert "blocking recall" in run("linker", "evaluate", "--k-folds", "2").stdout


def test_nothing_to_link_gives_an_empty_file(store, run):
    make_world(20, 0, 0).save(store)
    run("linker", "train", "imdb", "person")
    assert run("linker", "link", "imdb", "person").stdout.count("\n") == 1


def test_each_missing_step_is_named(store, run):
    for command in ("train", "evaluate", "link", "baseline", "extract", "report", "model", "explain"):
        subject = "Q1" if command == "explain" else "person"
        assert "run `importer import imdb` first" in run("linker", command, "imdb", subject, code=1).stderr
    assert "needs --tune" in run("linker", "train", "imdb", "person", "--k-folds", 3, code=2).stderr
    make_world(5, 5, 5).save(store)
    assert "run `linker train imdb person` first" in run("linker", "link", "imdb", "person", code=1).stderr
    assert "too little to learn from: 5 of the 10 items" in run("linker", "train", "imdb", "person", code=1).stderr
