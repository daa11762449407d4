"""Terms, their hierarchy, and the rankings."""

import pytest

from corpus.experts.answers import experts_on
from corpus.experts.building import build_index
from corpus.experts.known_names import from_packages
from corpus.experts.papers import Paper
from corpus.experts.phrases import runs


def index_of(*papers):
    return build_index([Paper(title, title, text, names) for title, text, *names in papers], from_packages())


def scores(answer):
    return {expert["name"]: expert["score"] for expert in answer["experts"]}


def test_stop_words_numbers_and_punctuation_end_a_run():
    found = runs("We propose Low-Resource ﬁne tuning of Zipf’s law, in 2020 naïve C++")
    assert list(found) == [["low", "resource", "fine", "tuning"], ["zipf", "law"], ["naive", "c++"]]


def test_tf_irf_is_the_share_of_mentions_times_authors_over_those_who_mention():
    index = index_of(
        ("Parsing", "Parsing and parsing.", "Ada Okafor"),
        ("Parsing", "", "Boris Petrov"),
        ("Folding", "", "Carla Bruno"),
        ("Yeast", "", "Dan Ito", "Eva Lind"),
    )
    assert scores(experts_on(index, "parsing", "tf-irf")) == {
        "Ada Okafor": 3 / 4 * 5 / 2,
        "Boris Petrov": 1 / 4 * 5 / 2,
    }


def test_a_longer_term_is_under_its_head():
    titles = "Neural machine translation", "Machine translation", "Translation"
    answer = experts_on(index_of(*((title, "", "Ada Okafor") for title in titles)), "Machine Translations")
    assert (answer["broader"], answer["narrower"]) == (["translation"], ["neural machine translation"])


def test_credit_flows_up_to_a_term_that_the_author_never_wrote():
    index = index_of(
        *[("NMT for translation", "", "Ada Okafor")] * 12,
        *[("Translation", "", "Boris Petrov")] * 10,
        *[("Yeast", "", "Dan Ito")] * 200,
        ("NMT", "", "Carla Bruno"),
    )
    answer = experts_on(index, "translation", "tf-irf")
    assert answer["narrower"] == ["nmt"]
    assert scores(answer)["Carla Bruno"] == pytest.approx(0.5 / 22.5 * 4 / 3, rel=1e-3)
    assert "Boris Petrov" not in scores(experts_on(index, "nmt", "tf-irf"))
    assert set(scores(experts_on(index, "translation"))) == {"Ada Okafor", "Boris Petrov", "Carla Bruno"}


def test_each_further_paper_counts_for_less():
    index = index_of(*[("Parsing", "", "Ada Okafor")] * 3, ("Parsing", "", "Boris Petrov"), ("Yeast", "", "Dan Ito"))
    answer = experts_on(index, "parsing")
    assert scores(answer) == {"Ada Okafor": 2.75, "Boris Petrov": 1.5}
    assert [paper["score"] for paper in answer["experts"][0]["papers"]] == [1.5, 0.75, 0.5]


def test_parts_of_words_break_a_tie():
    index = index_of(("Speech and yeast", "", "Ada Okafor"), ("Speech and bilingualism", "", "Boris Petrov"))
    assert list(scores(experts_on(index, "speech in multilingual speech"))) == ["Boris Petrov", "Ada Okafor"]
