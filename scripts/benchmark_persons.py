"""Measure `catalink persons` on the Vienna charters and on Records of Early English Drama.

    python -m scripts.benchmark_persons DATA [--half development]

DATA holds history/vienna/documents.tar.gz and history/reed/*.xml.gz. A hash of its name puts each document in the
development or the test half.
"""

import argparse
import gzip
import re
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from corpus.persons.documents import Document, Selectors, parse_documents
from corpus.persons.evaluation import Curve, extraction, f_beta, pairwise, true_persons
from corpus.persons.linking import Method, link
from corpus.persons.mentions import Corpus

HALVES = ("development", "test")
ITEMSET_SIZE = 10
# The edition's labels and additions give the answer away, and the rest of the page is not the charter.
VIENNA = Selectors(within=".doc-body", skip="span.tei-add, span.fn-label", persons="a.anno-person")
# REED's editors tag the transcriptions, some of their notes, and none of the translations.
REED = Selectors(within="div[type=transcription]")
REED_WITH_ENDNOTES = Selectors(within="div[type=transcription], div[type=endnote]")


def half_of(name: str) -> str:
    return HALVES[zlib.crc32(re.split("[/#]", name)[-1].encode()) % 2]


def vienna(data: Path, half: str) -> Iterator[Document]:
    with tarfile.open(data / "history/vienna/documents.tar.gz") as archive:
        for member in archive:
            if member.name.endswith(".html") and half_of(member.name) == half and (file := archive.extractfile(member)):
                yield from parse_documents(member.name, file.read(), VIENNA)


def reed(data: Path, half: str, selectors: Selectors = REED) -> Iterator[Document]:
    for path in sorted((data / "history/reed").glob("*.xml.gz")):
        for document in parse_documents(path.name, gzip.decompress(path.read_bytes()), selectors):
            if half_of(document.name) == half:
                # A reference is a number, written as an address or with a prefix. One with several names no one person.
                numbers = [re.findall(r"\d+", mark.person) for mark in document.marks]
                marks = zip(document.marks, numbers, strict=True)
                yield replace(document, marks=[mark._replace(person=n[0] if len(n) == 1 else "") for mark, n in marks])


def show(label: str, figures: dict[str, float]) -> None:
    print(f"{label:44}", ", ".join(f"{name} {round(value, 3)}" for name, value in figures.items()), flush=True)


def report(name: str, corpus: Corpus, development: Corpus) -> None:
    show(f"{name}: grammar", extraction(corpus, corpus.found, corpus.marks))
    show(f"{name}: grammar, --once", extraction(corpus, corpus.once_each(corpus.found), corpus.marks))
    for marked, size in ((False, 0), (False, ITEMSET_SIZE), (True, 0)):
        mentions = corpus.marked() if marked else corpus.found
        persons = true_persons(mentions, corpus.marks)
        threshold = best_threshold(development, marked, size)
        for method in (Method("evidence", None, size), Method("priors", threshold, size)):
            linked = link(corpus, mentions, method)
            curve = Curve.of(linked.scored, persons)
            best = {"best F before clustering": f_beta(curve.precision, curve.recall).max()}
            label = f"{name}: {'marked' if marked else 'found'}, {method.name}, itemset of {size}"
            show(label, pairwise(linked.clusters, persons) | best)


def best_threshold(corpus: Corpus, marked: bool, itemset_size: int) -> float:
    """The paper's method gets the threshold that suits each corpus. The default keeps its one."""
    mentions = corpus.marked() if marked else corpus.found
    scored = link(corpus, mentions, Method("priors", itemset_size=itemset_size)).scored
    persons = true_persons(mentions, corpus.marks)
    return max(np.arange(3, 11, 0.5), key=lambda threshold: pairwise(scored.clusters(threshold), persons)["f"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=HALVES, default="test")
    arguments = parser.parse_args()
    development = {read: Corpus(list(read(arguments.data, "development"))) for read in (vienna, reed)}
    for read, known in development.items():
        report(read.__name__, Corpus(list(read(arguments.data, arguments.half))), known)
    annotated = Corpus(list(reed(arguments.data, arguments.half, REED_WITH_ENDNOTES)))
    show("reed with endnotes: grammar", extraction(annotated, annotated.found, annotated.marks))


if __name__ == "__main__":
    main()
