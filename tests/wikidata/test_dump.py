"""The JSON dump: its layouts, its faults, and the search for lines."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.errors import CatalinkError
from store.parts import SUBCLASSES, holdings_of
from tests.wikidata.entities import item, write_dump
from tests.wikidata.world import ACTOR, WORLD, changed, crowd, stored_items, stored_rows
from wikidata import dump, dump_lines
from wikidata.dump_lines import Block
from wikidata.items import import_items


def as_in_2015(value):
    """Values have only a number, identifiers are strings, and an empty object is a list."""
    if isinstance(value, list):
        return list(map(as_in_2015, value))
    if isinstance(value, dict):
        return {k: as_in_2015(v) for k, v in value.items() if k != "id" or "numeric-id" not in value} or []
    return value


def lines(entities, **options):
    return "".join(json.dumps(each, **options) + "\n" for each in entities)


LAYOUTS = {
    "json lines with spaces": lines(WORLD),
    "sorted keys": lines(WORLD, sort_keys=True),
    "reversed order": lines(WORLD[::-1]),
    "windows": "\ufeff[\r\n" + lines(WORLD, ensure_ascii=False).replace("\n", ",\r\n\r\n") + "]",
    "2015": lines(as_in_2015(WORLD)),
    "saved reply": json.dumps({"entities": {each["id"]: each for each in WORLD}}, indent=2),
    "other kinds": lines([item("P5", "x", P106="Q33999", P345="nm0000005"), {"id": "L1", "senses": []}, *WORLD]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_items(store, tmp_path, monkeypatch, layout):
    (plain,) = import_items(store, [ACTOR], write_dump(tmp_path / "all.json.bz2", WORLD))
    before = [each.token for each in store.imports()]
    monkeypatch.setattr(dump_lines, "_BLOCK_SIZE", 3000)
    (tmp_path / "other.json").write_text(LAYOUTS[layout], encoding="utf-8", newline="")
    import_items(store, [ACTOR], tmp_path / "other.json")
    assert (plain.rows, [each.token for each in store.imports()]) == (3, before)


def test_two_passes_serve_several_catalogs(run, tmp_path, monkeypatch):
    passes = []
    monkeypatch.setattr(dump, "blocks_of", lambda path: passes.append(path) or dump_lines.blocks_of(path))
    path = write_dump(tmp_path / "all.json.gz", WORLD)
    result = run("importer", "wikidata", "discogs", "all", "--also", "imdb", "actor", "--dump", path)
    assert [line.split()[1:3] for line in result.stdout.splitlines()] == [
        ["discogs_musician:", "2"],
        ["discogs_band:", "1"],
        ["discogs_musical_work:", "1"],
        ["imdb_actor:", "3"],
    ]
    assert len(passes) == 2


@pytest.mark.parametrize("name", ["all.json", "all.json.gz", "all.json.bz2"])
def test_a_cut_off_dump_changes_nothing(store, tmp_path, name):
    (before,) = import_items(store, [ACTOR], write_dump(tmp_path / "whole.json", WORLD))
    people, classes = crowd(3000)
    path = write_dump(tmp_path / name, classes + people)
    content = path.read_bytes()
    path.write_bytes(content[: content.rindex(b",\n") if name == "all.json" else len(content) * 9 // 10])
    with pytest.raises(CatalinkError, match=f"cannot read .*{name}: .*(cut off|corrupt)"):
        import_items(store, [ACTOR], path)
    assert before.token in [each.token for each in store.imports()]


@pytest.mark.parametrize(("opening", "last"), [("[\n", '"aliases":{"en":[]'), ("", '"labels":{}')])
def test_a_dump_cut_off_at_a_bracket_is_not_taken_for_whole(store, tmp_path, opening, last):
    (tmp_path / "all.json").write_text(f'{opening}{lines(WORLD)}{{"type":"item","id":"Q9",{last}')
    with pytest.raises(CatalinkError, match="cut off"):
        import_items(store, [ACTOR], tmp_path / "all.json")


def test_a_bad_line_is_skipped_and_counted_once(store, tmp_path):
    broken = json.dumps(item("Q9", "Half", P106="Q33999", P345="nm0000099"))[:-20]
    nested = '{"a":' * 5000
    (tmp_path / "all.json").write_text(f"{broken}\nnonsense\n{nested}\n{lines(WORLD)}")
    (stored,) = import_items(store, [ACTOR], tmp_path / "all.json")
    assert (stored.rows, stored.skipped) == (3, {"malformed entity": 3})


def test_a_dump_without_the_entity_is_refused(store, tmp_path):
    with pytest.raises(CatalinkError, match="has no items for imdb actor"):
        import_items(store, [ACTOR], write_dump(tmp_path / "all.json", [item("Q1", "universe")]))
    assert not store.imports()


def test_an_extract_frees_no_identifier_and_drops_no_class(store, tmp_path):
    import_items(store, [ACTOR], write_dump(tmp_path / "all.json", WORLD))
    hierarchy = stored_rows(store, SUBCLASSES)
    extract = [item("Q1", "Ada Vale", P106="Q33999", P345="nm0000002")]
    import_items(store, [ACTOR], write_dump(tmp_path / "extract.json", extract))
    assert list(stored_items(store)) == ["Q1"]
    held = [tid for _, tid, _ in stored_rows(store, holdings_of(ACTOR.collection))]
    assert (held, stored_rows(store, SUBCLASSES)) == (["nm0000002", "nm0000003", "nm0000004"], hierarchy)


def test_a_whole_dump_frees_the_identifier_of_a_deleted_item(store, tmp_path):
    people, _ = crowd(100)
    for without in ([], ["Q4"]):
        import_items(store, [ACTOR], write_dump(tmp_path / "all.json", changed(*people, without=without)))
    assert "Q4" not in [qid for qid, _, _ in stored_rows(store, holdings_of(ACTOR.collection))]


PIDS = ["P1", "P19", "P119", "P1953", "P11953"]
NUMBERS = [1, 5, 55, 33999, 339990, 9_999_999_999]


@given(
    st.lists(st.tuples(st.text(), st.dictionaries(st.sampled_from(PIDS), st.sampled_from(NUMBERS))), min_size=1),
    st.sets(st.sampled_from(PIDS), min_size=1),
    st.sets(st.sampled_from(NUMBERS), min_size=1),
    st.sampled_from([(",", ":"), (", ", ": ")]),
)
def test_the_search_finds_exactly_the_lines_with_a_property_or_a_value(rows, pids, numbers, separators):
    entities = [
        item(
            f"Q{at + 1}",
            f'{label} "P19":[ "numeric-id":5',
            **{pid: f"Q{value}" for pid, value in claims.items()},
        )
        for at, (label, claims) in enumerate(rows)
    ]
    block = Block(lines(entities, separators=separators).encode())
    assert block.stating(pids) == [at for at, (_, claims) in enumerate(rows) if pids & set(claims)]
    named = [at for at, (_, claims) in enumerate(rows) if numbers & set(claims.values())]
    assert block.naming(np.array(sorted(numbers))) == named
    assert block.ids() == [each["id"] for each in entities]


def test_lost_parts_are_imported_again(store, tmp_path):
    path = write_dump(tmp_path / "all.json.bz2", WORLD)
    import_items(store, [ACTOR], path)
    before = stored_items(store)
    shutil.rmtree(store.home / "cache")
    for part in store.home.glob("*-parts/*.sqlite"):
        part.unlink()
    import_items(store, [ACTOR], path)
    assert stored_items(store) == before != {}
