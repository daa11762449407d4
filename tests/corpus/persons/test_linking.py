from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from corpus.persons.documents import Document
from corpus.persons.equivalence import Equivalence, edit_distances, qgram_distances
from corpus.persons.evaluation import Curve, f_beta, pairwise
from corpus.persons.itemsets import choose_itemset, forward_selection, joint_entropy
from corpus.persons.language import FIELDS, Language
from corpus.persons.linking import link
from corpus.persons.mentions import Corpus
from corpus.persons.pairs import Scored, pairs_sharing
from corpus.persons.priors import read_census, score_by_priors
from linker.blocking.candidates import Candidates
from runtime.errors import CatalinkError

ENGLISH, GERMAN = Language("en"), Language("de")
ITEMS = np.array(
    [[int(bit) for bit in row] for row in ["1110", "1100", "1110", "1000", "0110", "0001", "0011", "0001"]]
)
FIRST_TWO = Candidates(np.array([0]), np.array([1]))


def records(*names):
    return pd.DataFrame(names, columns=FIELDS[:3]).reindex(columns=FIELDS, fill_value="")


def test_john_de_engelfield(tmp_path):
    census = tmp_path / "census.csv"
    census.write_text(
        "field,value,count\nforename,John,0.182\narticle,de,0.917\nsurname,Engelfield,0.00214\nsurname,Englefield,0.00321"
    )
    mentions = ENGLISH.records(records(("John", "de", "Engelfield"), ("John", "", "Englefield")))
    scored = score_by_priors(mentions, census=read_census(census, ENGLISH))
    assert -scored.scores == pytest.approx([log(0.182) + log(0.00535)])
    assert list(scored.clusters(6)) == [1, 1]


def test_priors_come_from_the_data_and_a_difference_is_a_veto():
    scored = score_by_priors(
        records(("john", "", "hyde"), ("roger", "", "hyde"), ("", "", "hyde"), ("john", "", "lee"))
    )
    pairs = zip(scored.pairs.item, scored.pairs.row, strict=True)
    scores = dict(zip(map(frozenset, pairs), scored.scores, strict=True))
    john, roger, anyone, _ = scored.groups
    assert scores[frozenset([john, roger])] == -np.inf
    assert scores[frozenset([john, anyone])] == pytest.approx(-log(3 / 4))
    clusters = scored.clusters(0)
    assert clusters[0] != clusters[1]


def test_a_shared_context_word_adds_its_probability():
    mentions, context = records(*[("", "", "hyde")] * 4), np.array([[True], [True], [False], [False]])
    scored = score_by_priors(mentions, context)
    assert scored.own_scores[scored.groups] == pytest.approx([log(2), log(2), 0, 0])


def test_distances():
    assert edit_distances(np.array(["engelfield", "englefield"], object), FIRST_TWO) == pytest.approx([0.2])
    assert qgram_distances(np.array(["john", "johns"], object), FIRST_TWO) == pytest.approx([1 - 2 / 3])
    assert qgram_distances(np.array(["aaaa", "aaa"], object), FIRST_TWO) == pytest.approx([0.5])
    alike = Equivalence("soundex").matrix(np.array(["robert", "rubin", "rupert"], object))
    assert alike.toarray()[0].tolist() == [1, 0, 1]


def test_the_joint_entropy_table():
    assert [round(joint_entropy(ITEMS[:, [item]]), 2) for item in range(4)] == [1, 1, 1, 0.95]
    of_pairs = [round(joint_entropy(ITEMS[:, pair]), 2) for pair in combinations(range(4), 2)]
    assert of_pairs == [1.81, 2, 1.41, 1.81, 1.41, 1.91]
    assert forward_selection(sparse.csr_array(ITEMS), 2) == [0, 2]


def test_forward_selection_takes_the_best_item_at_each_step():
    items = (np.random.default_rng(0).random((60, 12)) < 0.3) * 1
    chosen = forward_selection(sparse.csr_array(items), 5)
    for step in range(5):
        best = max(joint_entropy(items[:, [*chosen[:step], other]]) for other in range(12))
        assert joint_entropy(items[:, chosen[: step + 1]]) == pytest.approx(best)


def test_rare_words_stop_words_and_names_are_no_items():
    texts = ["Mr. Carkesse about the salt"] * 5 + ["John Lee with fish"] * 4
    corpus = Corpus([Document("board", text) for text in texts])
    assert choose_itemset(corpus, corpus.found, 3).words == ["salt"]


def linked(language, *dated_texts):
    corpus = Corpus([Document("roll", text, year) for year, text in dated_texts], language)
    return link(corpus, corpus.found)


def test_spellings_join_and_a_century_or_a_forename_parts():
    texts = (1380, "Janns der Würffel"), (1382, "Hannsen des Wurfels"), (1490, "Hans Würfel"), (1381, "Niclas Würfel")
    assert list(linked(GERMAN, *texts).clusters) == [1, 1, 2, 3]


def test_a_surname_that_never_has_a_forename_is_one_person():
    assert list(linked(ENGLISH, (None, "A letter to Mr. Carkesse"), (None, "that Mr. Carkesse be")).clusters) == [1, 1]


@pytest.mark.parametrize("count", ["4.000", "n/a", "0"])
def test_a_doubtful_count_in_a_census_is_refused(tmp_path, count):
    (tmp_path / "census.csv").write_text(f"field,value,count\nsurname,Lee,{count}\n")
    with pytest.raises(CatalinkError, match=count):
        read_census(tmp_path / "census.csv", ENGLISH)


def test_a_census_may_space_its_thousands_and_must_name_its_values(tmp_path):
    (census := tmp_path / "census.csv").write_text("field,value,count\nsurname,Lee,3 000\nsurname,Cole,1000\n")
    assert sorted(read_census(census, ENGLISH)["surname"]) == [0.25, 0.75]
    census.write_text("field,value,count\nsurname,,12\n")
    with pytest.raises(CatalinkError, match="line 2: the value is empty"):
        read_census(census, ENGLISH)


def test_the_same_company_raises_the_score():
    def score(companion):
        scored = linked(ENGLISH, (1600, "John Lee and Hugh Norcott"), (1600, f"John Lee and {companion}")).scored
        return scored.scores[(scored.pairs.item == 0) & (scored.pairs.row == 2)].item()

    assert score("Hugh Norcott") > score("Hugh Gosling")


def test_a_short_mention_means_the_last_person_who_fits():
    text = "Roger of Hyde and John Lee and Roger Lister, and the same Roger and the said John"
    assert list(linked(ENGLISH, (None, text)).clusters) == [1, 2, 3, 3, 2]


def test_a_large_block_is_cut_to_near_rows():
    pairs = pairs_sharing([np.zeros(1000)], np.arange(1000), 5000)
    assert (len(pairs.item), (pairs.row - pairs.item).max()) == (4985, 5)


def test_a_person_with_more_mentions_than_are_compared_stays_one():
    rows = np.arange(3000)
    pairs = pairs_sharing([np.zeros(len(rows))], rows, 10_000)
    assert set(Scored(rows, np.ones(len(rows)), pairs, np.full(len(pairs.item), 5.0)).clusters(0)) == {1}


def test_pairwise_figures_leave_out_unknown_persons():
    found = pairwise(np.array([1, 1, 1, 2, 2]), np.array([7, 7, 8, 8, -1]))
    assert found == pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "f": 0.4, "mentions": 4})
    assert f_beta(0.5, 1, beta=2) == pytest.approx(5 / 6)


def test_a_curve_counts_pairs_of_mentions():
    scored = score_by_priors(records(*[("", "", "lee")] * 2, *[("", "", "hyde")] * 3))
    curve = Curve.of(scored, np.array([0, 0, 1, 1, 2]))
    assert (list(curve.precision), list(curve.recall)) == ([1, 0.5], [0.5, 1])
