"""Damaged copies of good inputs give a result or a message, and never a traceback."""

import random
import re
import shutil
from contextlib import suppress

import pytest

from corpus.experts.bylines import split_bylines
from corpus.experts.name_forms import forms_of
from corpus.experts.papers import read_papers
from corpus.persons.documents import Document, Selectors, parse_documents
from corpus.persons.language import DATA, Language
from corpus.persons.linking import Method, as_table, link
from corpus.persons.mentions import Corpus
from runtime.errors import CatalinkError

ROUNDS = 1  # Raise it for a long run.

BIBTEX = r"""@string{jd = "Dvo{\v{r}}{\'a}k, Jan"}
@article{a, author = jd # " and {Barnes and Noble} and others", title = {{T}rees $\frac{a}{b}$ \& \emph{more}},
  abstract = {5% of \href{https://example.org}{all} \begin{itemize} \item trees \end{itemize}}, year = 2020}
@comment{x} @misc(b, author = {Smith, Jr., John}, title = "Graphs")"""
BYLINE = "Smith, J. A., Doe, Jr., Jane (MIT, USA) <jd@example.org>; ['Li Wei 0002'] & 王伟, PhD and Dr. JRR Roy* et al."
DOCUMENTS = {
    "a.xml": """<TEI><teiHeader><origDate when="1320"/></teiHeader><text xml:id="a"><body><head><date when="0987"/>
</head><p>To <persName ref="a">Roger of Hyde</persName>,<lb break="no"/><!-- x --><note>y</note> Sir John &amp;
<?pi x?><choice><orig>Jo</orig><reg>Henry III</reg></choice></p></body></text><text>Roger de Hide</text></TEI>""",
    "a.html": """<!DOCTYPE html><html><head><title>1 (1380)</title></head><body><time datetime="1380"></time><br>
<div><a class="person" href="p">Jörg der Lueger</a> und Anna, sein Hausfrau <script>x</script><x:y/></div></html>""",
    "a.txt": "1233. Roger of Hyde, knight, and Wil-\nliam Lee.\r\n\r\nNo. 1456. The same Roger paid 1200 marks.",
}
ODD = [*"{}()[]<>\"'\\#@%&=,;|*/$~\n\r\0", "\u2029", "\u0301", "²", "ß", "İ", "😀", "", " ", "\ufeff", "-1", "9" * 30]


def damaged(text, count, seed=0):
    rng, pieces = random.Random(seed), re.findall(r"\w+|\W", text)
    for _ in range(count * ROUNDS):
        copy = list(pieces)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(copy) + 1)
            copy[at : at + rng.choice([0, 1, 1, 3, 20])] = [rng.choice(rng.choice([ODD, pieces]))]
        yield "".join(copy)


def test_bibtex(tmp_path):
    read = 0
    for text in damaged(BIBTEX, 100):
        (tmp_path / "a.bib").write_text(text, encoding="utf-8")
        with suppress(CatalinkError):
            papers, _ = read_papers(tmp_path / "a.bib")
            assert all(all(form.words) for paper in papers for form in forms_of(paper.authors))
            read += 1
    assert read > 20


def test_bylines():
    names = [name for byline in split_bylines(list(damaged(BYLINE, 500))) for name in byline]
    assert all(any(map(str.isalpha, name)) for name in names)
    assert all(form.words and all(form.words) for form in forms_of(names))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_documents(name):
    documents = []
    for text in damaged(DOCUMENTS[name], 200):
        with suppress(CatalinkError):
            documents += parse_documents(name, text.encode(), Selectors())
    assert all(0 <= start < end <= len(each.text) for each in documents for start, end, _ in each.marks)
    corpus = Corpus(documents)
    for mentions in (corpus.found, *([] if name == "a.txt" else [corpus.marked()])):
        assert all(documents[row.entry].text[row.start : row.end] == row.text for row in mentions.itertuples())
        for method in ("evidence", "priors"):
            assert len(as_table(corpus, mentions, link(corpus, mentions, Method(method)).clusters)) > 10


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".lark", 'start: title? forename (article? surname)? | ignored\nignored: DOT ~ 2\ntitle: TITLE -> role\n'
         "forename: FORENAME\narticle: [THE]\nsurname: NAME+\n"),
        (".toml", 'respellings = [["y", "i"], ["(c)k", "\\\\1"]]\nendings = ["us"]\nname_endings = ["s"]\n'
         'before_surnames = ["THE"]\n[exact]\nTHE = "of the"\n[respelt]\nTITLE = "sir *lord"\n'
         'FORENAME = """\nRoger = Rodger\nAlice\n"""\n'),
    ],
    ids=["grammar", "word lists"],
)  # fmt: skip
def test_a_language_of_ones_own(suffix, text, tmp_path):
    shutil.copy(DATA / "english.toml", tmp_path / "own.toml")
    (tmp_path / "own.lark").write_text("start: forename THE? surname?\nforename: FORENAME\nsurname: NAME\n")
    found = 0
    for each in (text, *damaged(text, 15)):
        (tmp_path / f"own{suffix}").write_text(each, encoding="utf-8")
        with suppress(CatalinkError):
            corpus = Corpus([Document("a", DOCUMENTS["a.txt"])], Language(str(tmp_path / "own.toml")))
            found += len(corpus.language.records(corpus.found))
    assert found
