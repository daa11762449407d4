"""Which names are one person's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.experts.building import build_index
from corpus.experts.known_names import KnownNames, from_packages
from corpus.experts.papers import Paper

PARSING = "Dependency parsing with treebanks and grammars"
PROTEINS = "Protein folding in yeast cells"


def people(*papers, known=None):
    """Each paper is its title and then its authors. Gives each person's spellings, with their papers' numbers."""
    index = build_index([Paper("", title, "", list(names)) for title, *names in papers], known or from_packages())
    return {frozenset(names): sorted(index.papers_of(at).tolist()) for at, names in enumerate(index.names)}


def by_name(*names, known=None):
    return set(people(*(("", name) for name in names), known=known))


@pytest.mark.parametrize(
    "names",
    [
        ("John Smith", "J. Smith", "Smith, John", "Smith J", "JOHN SMITH"),
        ("John Ronald Tolkien", "John R. Tolkien", "John Tolkien", "J.R. Tolkien", "Tolkien JR"),
        ("Gabriel García Márquez", "Gabriel Garcia", "García Márquez, Gabriel", "Gabriel García-Márquez"),
        ("Ana Sousa Pereira", "Ana Pereira"),
        ("Xiaoming Zhang", "Zhang Xiaoming", "Xiao-Ming Zhang", "ZHANG Xiaoming"),
        ("Wei Li", "Wei LI", "Li Wei"),
        ("Ondřej Dvořák", "Ondrej Dvorak"),
        ("Günter Müller", "Guenter Mueller", "Gunter Muller"),
        ("William Gale", "Bill Gale"),
        ("Maarten de Vries", "Maarten De Vries", "de Vries, Maarten"),
        ("Martin King", "Martin King, Jr.", "King, Jr., Martin", "Dr. Martin King"),
        ("Maria Kowalczyk", "Maria Kowalcyzk"),
    ],
)
def test_spellings_of_one_name_are_joined(names):
    assert by_name(*names) == {frozenset(names)}


@pytest.mark.parametrize(
    "names",
    [
        ("John Smith", "Jane Smith"),
        ("John A. Smith", "John B. Smith"),
        ("A. B. Smith", "B. Smith"),
        ("Daniel Rossi", "Daniela Rossi"),
        ("Mario Rossi", "Maria Rossi"),
        ("Yi Zhang", "Yin Zhang", "Ying Zhang"),
        ("Yu Wang", "Yue Wang"),
        ("Wei Zhang", "Wei-Nan Zhang"),
        ("Jaewoo Kang", "Jaewook Kang"),
        ("Michael Röder", "Michael Yoder"),
        ("王伟", "王薇"),
        ("Martin King Jr.", "Martin King Sr."),
        ("Smith", "John Smith"),
        ("Team 1", "Team 2"),
    ],
)
def test_different_names_stay_apart(names):
    assert len(by_name(*names)) == len(names)


@pytest.mark.parametrize(
    "names",
    [
        ("J. Smith", "John Smith", "Jane Smith"),
        ("John Smith", "John A. Smith", "John B. Smith"),
        ("Chris Smith", "Christopher Smith", "Christine Smith"),
    ],
)
def test_a_name_that_fits_two_people_joins_neither(names):
    assert len(by_name(*names)) == 3


def test_co_authors_settle_an_initial_paper_by_paper():
    found = people(
        ("", "John Smith", "Ada Okafor"),
        ("", "Jane Smith", "Boris Petrov"),
        ("", "J. Smith", "Ada Okafor"),
        ("", "J. Smith", "B. Petrov"),
        ("", "J. Smith", "Carla Bruno"),
    )
    assert found[frozenset({"John Smith", "J. Smith"})] == [0, 2]
    assert found[frozenset({"Jane Smith", "J. Smith"})] == [1, 3]
    assert found[frozenset({"J. Smith"})] == [4]


def test_topics_settle_an_initial():
    found = people((PARSING, "John Smith"), (PROTEINS, "Jane Smith"), ("Misfolding of yeast protein", "J. Smith"))
    assert found == {frozenset({"John Smith"}): [0], frozenset({"Jane Smith", "J. Smith"}): [1, 2]}


def test_a_topic_does_not_settle_an_initial_that_fits_many():
    rivals = [("", f"{name} Smith") for name in ("Jane", "Julia", "Jacob", "Jorge", "Jeremy")]
    assert frozenset({"J. Smith"}) in people((PARSING, "John Smith"), (PARSING, "J. Smith"), *rivals)


def test_two_names_on_one_paper_are_two_people():
    assert len(people((PARSING, "John Smith", "J. Smith"), (PARSING, "John Smith"))) == 2


def test_known_names_tell_another_name_from_a_slip():
    names = "Tavrin Okafor", "Tavrina Okafor"
    assert len(by_name(*names)) == 1
    assert len(by_name(*names, known=KnownNames(frozenset({"tavrin", "tavrina"}), frozenset()))) == 2


@given(st.lists(st.sampled_from(["J.", "J. A.", "Jo", "Jon", "Jan", "John A.", "Jane A.", "A.", "Johnny"]), max_size=6))
def test_no_chain_of_names_joins_john_and_jane(given_names):
    found = people(*((PARSING, f"{name} Smith", "Ada Okafor") for name in ["John", "Jane", *given_names]))
    assert not any({"John Smith", "Jane Smith"} <= names for names in found)


@given(st.lists(st.text("aJ é王.,-()1 ", min_size=1, max_size=12), min_size=1, max_size=5))
def test_every_name_ends_with_somebody(names):
    assert set().union(*by_name(*names)) == set(names)


def test_names_far_down_a_byline_of_hundreds_are_still_joined_or_kept_apart():
    crowd = [f"Member {number:04d}" for number in range(300)]
    found = people((PARSING, *crowd, "Maria Kowalczyk", "Li Wei", "Wei Li"), (PARSING, *crowd, "M. Kowalczyk"))
    assert found[frozenset(["Maria Kowalczyk", "M. Kowalczyk"])] == [0, 1] and frozenset(["Li Wei"]) in found
