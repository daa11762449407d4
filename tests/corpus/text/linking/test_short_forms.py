import pytest

from corpus.text.linking.short_forms import Answer, follow_full_names
from corpus.text.mentions import Mention


def followed(text, *given):
    """Each is the mention's text, its type, its page (also its only candidate), and the page's type."""
    answers, end = [], 0
    for written, kind, page, page_type in given:
        start = text.index(written, end)
        end = start + len(written)
        answers.append(Answer(Mention(start, end, written, kind), page, 0.8, page_type, [page] * (page >= 0)))
    return [(answer.page, answer.score) for answer in follow_full_names(text, answers)]


@pytest.mark.parametrize(
    ("full", "short", "page"),
    [
        (("Abraham Lincoln", None, 1, "PER"), ("Lincoln", None, 2, "LOC"), 1),
        (("Abraham Lincoln", None, 1, "PER"), ("Lincoln", "GPE", 2, "LOC"), 2),
        (("Zed Lincoln", "NAM-PER", -1, None), ("Lincoln", "NAM-PER", 2, "PER"), -1),
        (("Martin Luther King Jr.", None, 1, "PER"), ("King", None, 2, None), 1),
        (("Frédéric Cre\u0301pin", None, 1, "PER"), ("Crépin", None, -1, None), 1),
        (("贝拉克·奥巴马", None, 1, "PER"), ("奥巴马", None, -1, None), 1),
        (("Paris Hilton", None, 1, "PER"), ("Paris", None, 2, "LOC"), 2),
        (("Paris Hilton", None, 1, "PER"), ("Paris", "PER", 2, "LOC"), 1),
        (("Catherine of Aragon", None, 1, "PER"), ("Aragon", None, 2, "LOC"), 2),
        (("New Mexico", None, 1, "LOC"), ("Mexico", None, 2, "LOC"), 2),
        (("Atlas Mountains", None, 1, "LOC"), ("Atlas", None, -1, None), -1),
        (("Immanuel Kant", None, 1, None), ("Kant", None, -1, None), 1),
        (("Immanuel Kant", None, 1, None), ("Kant", None, 2, "LOC"), 1),
        (("South Georgia", None, 1, None), ("Georgia", None, 2, "LOC"), 2),
        (("Zork Industries", "ORG", 1, None), ("Zork", "ORG", -1, None), 1),
        (("Federal Bureau of Investigation", None, 1, "ORG"), ("F.B.I.", None, -1, None), 1),
        (("Department of Justice", None, 1, "ORG"), ("DOJ", None, -1, None), 1),
        (("University of Sydney", None, 1, "ORG"), ("US", None, 2, "LOC"), 2),
    ],
)
def test_a_short_form_follows_a_full_name_that_fits(full, short, page):
    assert followed(f"{full[0]} and {short[0]}", full, short)[1][0] == page
    assert followed(f"{short[0]} and {full[0]}", short, full)[0][0] == page


def test_an_acronym_that_the_text_defines_overrides_the_dictionary():
    given = [("Umbrella Society", "ORG", 1, None), ("US", None, 2, "LOC")]
    found = followed("The Umbrella Society (US) grew. The Umbrella Society, or US.", *given, *given)
    assert [page for page, _ in found] == [1, 1, 1, 1]


def test_a_shared_surname_follows_the_nearest_with_half_the_score():
    given = [("Bill Clinton", None, 1, "PER"), ("Hillary Clinton", None, 2, "PER"), ("Clinton", None, 1, "PER")]
    assert followed("Bill Clinton, Hillary Clinton. Clinton", *given) == [(1, 0.8), (2, 0.8), (2, 0.4)]
