import pytest

from corpus.text.measures import Annotation, Counts, annotations_of, overall, score
from corpus.text.mentions import Mention

GOLD = [
    Annotation("a", 0, 5, "PER", "Q1"),
    Annotation("a", 10, 15, "ORG", "Q2"),
    Annotation("a", 20, 25, "GPE", "Q3"),
    Annotation("a", 30, 35, "PER", None),
    Annotation("a", 40, 45, "PER", None),
    Annotation("a", 50, 55, "LOC", "Q4"),
    Annotation("b", 0, 5, "LOC", "Q5"),
    Annotation("b", 10, 15, "FAC", "Q6"),
]
SYSTEM = [
    Annotation("a", 0, 5, "PER", "Q1"),  # right
    Annotation("a", 10, 15, "GPE", "Q2"),  # another type
    Annotation("a", 20, 25, "GPE", "Q9"),  # another item
    Annotation("a", 30, 35, "PER", None),  # rightly NIL
    Annotation("a", 40, 45, "PER", "Q7"),  # linked where gold has NIL
    Annotation("a", 50, 55, "LOC", None),  # NIL where gold has an item
    Annotation("b", 0, 6, "LOC", "Q5"),  # one character too long
]


@pytest.mark.parametrize(
    ("measure", "counts", "figures"),
    [
        ("strong_mention_match", Counts(6, 1, 2), (6 / 7, 6 / 8, 12 / 15)),
        ("strong_typed_mention_match", Counts(5, 2, 3), (5 / 7, 5 / 8, 10 / 15)),
        ("strong_all_match", Counts(3, 4, 5), (3 / 7, 3 / 8, 6 / 15)),
        ("strong_typed_all_match", Counts(2, 5, 6), (2 / 7, 2 / 8, 4 / 15)),
        ("strong_link_match", Counts(2, 3, 4), (2 / 5, 2 / 6, 4 / 11)),
    ],
)
def test_each_measure_forgives_only_what_it_does_not_compare(measure, counts, figures):
    found = score(GOLD, SYSTEM)[measure]
    assert found == counts
    assert (found.precision, found.recall, found.f1) == pytest.approx(figures)


def test_a_repeated_mention_counts_once():
    assert score(GOLD, SYSTEM * 2) == score(GOLD, SYSTEM)


def test_the_same_span_in_another_document_is_another_mention():
    assert set(score([GOLD[0]], [GOLD[0]._replace(document="b")]).values()) == {Counts(0, 1, 1)}


@pytest.mark.parametrize(("gold", "system"), [([], []), (GOLD, []), ([], SYSTEM)])
def test_nothing_to_compare_scores_zero(gold, system):
    assert {(each.precision, each.recall, each.f1) for each in score(gold, system).values()} == {(0, 0, 0)}


def test_over_all_languages_each_mention_weighs_the_same():
    english, spanish = score(GOLD[:1], SYSTEM[:1]), score(GOLD[1:], SYSTEM[1:], ["type"])
    assert overall([english, spanish]) == {
        "strong_typed_mention_match": Counts(5, 2, 3),
        "strong_mention_match": Counts(6, 1, 2),
    }


def test_a_page_with_no_known_item_is_not_nil():
    mentions = [Mention(0, 1, "a", title="A b", qid="Q1"), Mention(1, 2, "a", title="A b"), Mention(2, 3, "a")]
    assert [each.entity for each in annotations_of("d", mentions)] == ["Q1", "wikipedia:A_b", None]
