"""Reading papers."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.experts.bylines import split_bylines
from corpus.experts.papers import Paper, read_papers
from runtime.errors import CatalinkError


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="papers"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_papers(tmp_path / name)

    return read_text


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("John Smith; Jane Doe", ["John Smith", "Jane Doe"]),
        ("John Smith, Jane Doe", ["John Smith", "Jane Doe"]),
        ("John Smith, Jane Doe, and Li Wei", ["John Smith", "Jane Doe", "Li Wei"]),
        ("John Smith & Jane Doe et al.", ["John Smith", "Jane Doe"]),
        ("Smith, John", ["Smith, John"]),
        ("Smith, John A. and van Dam, Jan Willem", ["Smith, John A.", "van Dam, Jan Willem"]),
        ("Smith, J. A., Doe, J., & Li, W.", ["Smith, J. A.", "Doe, J.", "Li, W."]),
        ("Smith JA, Doe J", ["Smith JA", "Doe J"]),
        ("García Márquez, Gabriel José; Jane Doe", ["García Márquez, Gabriel José", "Jane Doe"]),
        ("Martin King, Jr., Jane Doe", ["Martin King Jr.", "Jane Doe"]),
        ("['John Smith', \"Jane O'Hara\"]", ["John Smith", "Jane O'Hara"]),
        ("Ann Lee (MIT, USA), Bo Roy (Arts and Sciences)", ["Ann Lee", "Bo Roy"]),
        ("Xiang (Lorraine) Li <li@example.org>; Bo Roy", ["Xiang (Lorraine) Li", "Bo Roy"]),
        ("Ann Lee, PhD, Bo Roy, MD, MPH", ["Ann Lee", "Bo Roy"]),
        ("Smith, MD; van Dam, RN", ["Smith, MD", "van Dam, RN"]),
        ("[]", []),
        ("Anonymous", []),
    ],
)
def test_a_cell_is_split_into_names(cell, names):
    assert split_bylines([cell]) == [names]


def test_a_doubtful_comma_is_read_as_the_rest_of_the_file():
    doubtful = "García Márquez, Gabriel José"
    assert split_bylines([doubtful, "Smith, John", "Doe, Jane"])[0] == [doubtful]
    assert split_bylines(["Mausam, Jane Doe", "Li Wei, Jo Ng, Al Roy", "Li Wei, Jo Ng"])[0] == ["Mausam", "Jane Doe"]


@given(st.text("aJ.,;& |'[]\n", max_size=30))
def test_no_name_is_blank(cell):
    assert all(any(map(str.isalpha, name)) for name in split_bylines([cell])[0])


@pytest.mark.parametrize(
    "text",
    [
        '{"title": "Trees", "abstract": "On trees.", "authors": ["Dvořák, Jan", "Doe, Jane"]}',
        '{"title": "Trees", "text": "On trees.", "authors": [{"name": "Dvořák, Jan"}, {"name": "Doe, Jane"}]}',
        '{"title": "Trees", "text": "On trees.", "author": [{"given": "Jan", "family": "Dvořák"},'
        ' {"given": "Jane", "family": "Doe"}]}',
        'title,abstract,authors\nTrees,On trees.,"Dvořák, Jan; Doe, Jane"\n',
        "My papers\n\nTITLE;Abstract;Author\r\nTrees;On trees.;Dvořák, Jan and Doe, Jane\r\n",
        'Authors,Author Full Names,Article Title,Abstract\nDvorak J,"Dvořák, Jan; Doe, Jane",Trees,On trees.',
        'Author,Title,Abstract Note,Text\n"Dvořák, Jan; Doe, Jane",Trees,On trees.,[No abstract available]',
        '@string{JD = "Dvořák, Jan"}\n@misc{1, author=jd # " and Doe, " # {Jane}, title="Trees",\n'
        r"keywords={a}, keywords={b}, abstract={On \href{https://example.org}{trees}.}}",
        'title,abstract,authors\n<i>Trees</i>,<jats:p>On&#32;trees.</jats:p>,"Dvořák, Jan; Doe, Jane"',
        "% Exported\n@article{1, Title={{T}rees}, abstract={On\n trees.},\n"
        r"author={Dvo{\v{r}}{\'a}k, Jan and Doe, Jane and others}}",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_format_gives_the_same_paper(read, text, pack):
    assert read(pack(text.encode())) == ([Paper("1", "Trees", "On trees.", ["Dvořák, Jan", "Doe, Jane"])], {})


def test_bibtex_keeps_percent_signs_organisations_and_repeated_keys(read):
    papers, _ = read(
        '@string{t = "Trees"}\n@misc{a, title=t, author={{Barnes and Noble}\xa0and Li Wei},'
        "abstract={5% of \\emph{all} trees}}\n"
        "@misc{a, title={Graphs}, author={Jane Doe}}"
    )
    assert papers == [
        Paper("a", "Trees", "5% of all trees", ["Barnes and Noble", "Li Wei"]),
        Paper("a", "Graphs", "", ["Jane Doe"]),
    ]


def test_documents_without_authors_and_repeats_are_counted(read):
    papers, ignored = read("title,authors\nTrees,Jane Doe\nPreface,\nTrees,Jane Doe\nIndex,\n")
    assert (len(papers), ignored) == (1, {"no authors": 2, "repeated": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("title,authors\n", "is empty: it holds no papers"),
        ("title,authors\nPreface,\n", r"is empty: .*no authors: 1"),
        ("title,year\nTrees,2020\n", "has no authors"),
        ("name,authors\nTrees,Jane Doe\n", "no column named title, abstract or text"),
        ('{"title": "Trees", "authors": ["Jane Doe"]}\n{"title": ', "line 2"),
        ('{"title": "Trees", "authors": [{"first": "Jane", "last": "Doe"}, {"last": "Mausam"}]}', "an author lacks"),
        ("@misc{a, title={A}, author={Jane Doe}}\n@misc{b, title={B, author={Jane Doe}\n", "line 2: broken BibTeX"),
        ("@misc{a, author={Jo Ng}, Author={Jane Doe}}", "more than one author"),
        ("@misc{a, title=" + "{" * 60 + "}" * 61, "nested 50 deep"),
        ('@string{a="ha"}\n' + "@string{a=a # a}\n" * 60, "times the text|characters at most"),
    ],
)
def test_bad_input_is_named(read, text, message):
    with pytest.raises(CatalinkError, match=message):
        read(text)


def test_latex_that_cannot_be_read_keeps_its_words(read):
    ([paper], _) = read(r'@misc{a, author={Jo Ng}, title="C# trees", abstract={Tall \emph{trees} \href}}')
    assert (paper.title, paper.text) == ("C# trees", "Tall trees")
