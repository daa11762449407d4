import numpy as np
import pytest

from linker.blocking.candidates import MOST_NAMESAKES, Candidates
from linker.options import CANDIDATES
from linker.pairing.job import Job
from linker.pairing.pairs import Search, find_pairs
from tests.linker.world import make_world


def candidates(store, world):
    """The identifiers that blocking proposes for each unlinked item."""
    job = Job(store, world.save(store).entity)
    nothing = Candidates(np.zeros(0, np.int64), np.zeros(0, np.int64))
    pairs = find_pairs(job.unlinked, job, Search(job.closed, nothing, nothing, CANDIDATES))
    found = {qid: [] for qid in job.unlinked["id"].to_pylist()}
    for qid, tid in zip(job.unlinked["id"].take(pairs.candidates.item).to_pylist(), pairs.tid.to_pylist(), strict=True):
        found[qid].append(tid)
    return found


@pytest.fixture
def world():
    return make_world(linked=20, unlinked=0, strangers=500)


FINDABLE = [
    ("Li Na", "Li Na"),
    ("X", "X"),
    ("!!!", "!!!"),
    ("The Who", "Who, The"),
    ("M.I.A.", "MIA"),
    ("Cream", "Cream (2)"),
    ("Nguyễn İlhan", "Ilhan Nguyen"),
    ("Shahrukh Khan", "Shah Rukh Khan"),
    ("Peter Quincy Jackson", "Peter Jackson"),
    ("Gerolf Karwath", "Gerolf Karwarth"),
    ("Hans Müller", "Hans Mueller"),
    ("Edward Allen Harris", "Ted Harris"),
    ("Viktor Nechipailo", "V. Nechipailo"),
    ("Андрей Тарковский", "Andrei Tarkovsky"),
    ("黒澤明", "Akira Kurosawa"),
    ("张艺谋", "Yimou Zhang"),
]


def test_spellings_of_a_name_are_found(store, world):
    wanted = {world.add_item(ours): world.add_record(theirs) for ours, theirs in FINDABLE}
    found = candidates(store, world)
    assert [name for name, (qid, tid) in zip(FINDABLE, wanted.items(), strict=True) if tid not in found[qid]] == []


def test_urls_identifiers_and_related_records_propose_candidates(store, world):
    shared = [
        ({"urls": ["http://www.band.example/"]}, {"urls": ["https://band.example"]}),
        ({"identifiers": ["P214:123"]}, {"urls": ["https://viaf.org/viaf/123"]}),
        ({"related": ["tt0000007"]}, {"related": ["tt0000007"]}),
    ]
    wanted = {world.add_item("Qqq", **ours): world.add_record("Www", **theirs) for ours, theirs in shared}
    assert candidates(store, world) == {qid: [tid] for qid, tid in wanted.items()}


def test_a_common_token_alone_is_no_key(store, world):
    for number in range(100):
        world.add_record(f"John W{number}x")
    qid = world.add_item("John Qqq")
    assert candidates(store, world)[qid] == []


def test_namesakes_are_kept_up_to_the_cap_and_the_year_picks_among_them(store, world):
    few = [world.add_record("Ann Lee") for _ in range(30)]
    for _ in range(3000):
        world.add_record("John Smith")
    dated = world.add_record("John Smith", born=["1961"])
    ann, john = world.add_item("Ann Lee"), world.add_item("John Smith", born=["1961-02-03"])
    found = candidates(store, world)
    assert found[ann] == few
    assert len(found[john]) == MOST_NAMESAKES and dated in found[john]


def test_huge_blocks_lists_of_aliases_and_names_are_capped(store, world):
    for _ in range(100_000):
        world.add_record("John Smith")
    aliases, endless = [f"Ada {number} Example" for number in range(5000)], "Zed Quux " * 120_000
    dated, aliased, long = (
        world.add_record("John Smith", born=["1961"]),
        world.add_record(*aliases),
        world.add_record(endless),
    )
    john, ada, zed = world.add_item("John Smith", born=["1961"]), world.add_item(*aliases), world.add_item(endless)
    found = candidates(store, world)
    assert len(found[john]) == MOST_NAMESAKES and dated in found[john]
    assert found[ada] == [aliased] and found[zed] == [long]


def test_aliases_of_one_record_take_one_place(store, world):
    many = world.add_record(*(f"Ada Example {suffix}" for suffix in "abcdefghijklmnop"))
    other = world.add_record("Ada Exemple")
    qid = world.add_item("Ada Example")
    assert candidates(store, world)[qid] == [many, other]


def test_taken_records_and_placeholders_are_no_candidates(store, world):
    world.add_item("Ada Example", tid=world.add_record("Ada Example"))
    world.add_record("Ada Example", extras=["placeholder:true"])
    world.add_record()
    qid, nameless = world.add_item("Ada Example"), world.add_item()
    assert candidates(store, world) == {qid: [], nameless: []}
