import random
import shutil

import numpy as np
import pytest

from corpus.text.linking.counts import Counts
from corpus.text.linking.linker import open_linker
from corpus.text.mentions import Mention
from records.sorted_keys import find
from store.anchors import Dictionary
from store.database import Store
from tests.importer.wikipedia_samples import import_pages

TOPICS = {"planet": "orbit crater telescope solar", "element": "toxic liquid metal thermometer"}


def world():
    """Mercury is the element twice as often as the planet. Each Smith is another one."""
    rng = random.Random(0)
    pages = {f"Mercury ({topic})": words for topic, words in TOPICS.items()}
    for number in range(150):
        topic = "planet" if number % 3 == 0 else "element"
        words = " ".join(rng.sample(TOPICS[topic].split(), 3))
        pages[f"Page {number}"] = f"Of {words} and [[Mercury ({topic})|Mercury]], by [[Smith {number}|Smith]]."
    return pages


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("fitted"))
    import_pages(store, store.home, world())
    open_linker(store, "en")
    return store


def link(linker, text):
    (linked,) = linker.link(text, [Mention(0, end := text.index(" "), text[:end])])
    return linked


def test_the_context_overrules_the_most_frequent_target(fitted):
    ranker, frequent = open_linker(fitted, "en"), open_linker(fitted, "en", "frequent")
    texts = "Mercury has a crater and an orbit.", "Mercury is a toxic metal."
    assert [link(ranker, text).title for text in texts] == ["Mercury (planet)", "Mercury (element)"]
    assert [link(frequent, text).title for text in texts] == ["Mercury (element)"] * 2
    assert link(ranker, texts[0]).score > 0.7
    assert link(frequent, texts[0]).score == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.parametrize("text", ["Smith wrote.", "Zork wrote."])
def test_a_name_whose_links_never_agree_or_that_is_unknown_has_no_page(fitted, text):
    linked = link(open_linker(fitted, "en"), text)
    assert linked.title is None and linked.score >= 0.5


def test_odd_mentions_do_not_trouble_the_ranker(fitted):
    linker = open_linker(fitted, "en")
    assert linker.link("", []) == []
    given = [Mention(0, 0, ""), Mention(0, 1, " "), Mention(0, 9, " Mercury\n"), Mention(1, 8, "Mercury")]
    assert [bool(each.title) for each in linker.link(" Mercury\n", given)] == [False, False, True, True]


def test_the_ranker_is_kept_until_it_is_damaged_or_its_import_is_replaced(fitted, store, tmp_path, capsys):
    folder = shutil.copytree(fitted.home / "wikipedia", store.home / "wikipedia")

    def notes():
        open_linker(store, "en")
        return capsys.readouterr().err

    assert notes() == ""
    kept = (folder / "en.ranker").read_text()
    (folder / "en.ranker").write_text(kept.replace("num_leaves=", "num_leaves=9", 1))
    assert "Fitting" in notes()
    assert (folder / "en.ranker").read_text() == kept
    import_pages(store, tmp_path, {"Rome": "A city."})
    assert "a fixed rule" in notes()


def test_counts_without_a_page_are_those_of_a_dump_without_it(tmp_path):
    rng = random.Random(1)
    pages = {
        f"Page {number}": " ".join(f"[[Far {rng.randrange(9)}|{rng.choice('ABCd')}x]]" for _ in range(5))
        for number in range(4)
    }

    def dictionary_of(name, pages):
        import_pages(store := Store(tmp_path / name), tmp_path / name, pages)
        return Dictionary(store, "en")

    def seen(counts, keys):
        names = find(counts.dictionary["names"], keys)
        found = counts.candidates(names)
        names = names[found.sizes > 0]
        numbers = found.links, counts.incoming(found.pages), counts.lower_case_share(found.pages), found.sizes
        numbers += counts.links(names), counts.link_probability(names, np.zeros(len(names)))
        return counts.dictionary.texts("titles", found.pages).to_pylist(), [each.tolist() for each in numbers]

    whole = dictionary_of("whole", pages)
    for row, page in enumerate(whole["sample_pages"]):
        rest = dictionary_of(str(row), {key: text for key, text in pages.items() if key != whole.text("titles", page)})
        keys = whole["sample_names"][whole.span("sample_names", row)]
        assert seen(Counts(whole, without=row), keys) == seen(Counts(rest), keys)
