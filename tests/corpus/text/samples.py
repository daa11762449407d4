"""A workspace that can annotate: a small dictionary, one catalog link and, on request, a trained tagger."""

import tempfile
from functools import cache
from pathlib import Path

from corpus.text.tagging.conll import read_conll
from corpus.text.tagging.settings import Settings
from corpus.text.tagging.tagger import tagger_file
from corpus.text.tagging.training import train_tagger
from store.parts import holdings_of
from tests.importer.wikipedia_samples import import_pages
from tests.ingester.scenes import ACTOR, put

PAGES = {
    "Ada King": "{{Short description|English mathematician}}{{Infobox person}}She saw [[Oslo]] and [[New York]].",
    "Oslo": "{{Short description|Capital of Norway}}{{Infobox settlement}}It is far from [[New York]].",
    "New York": "{{Infobox settlement}}A city, where [[Ada King]] met [[AT&T]].",
    "AT&T": "{{Infobox company}}A company in [[New York]].",
    "Mayor": "A [[Mayor|mayor]] leads a city such as [[Oslo]].",
}
QIDS = {"Ada King": "Q7259", "Oslo": "Q585", "AT&T": "Q35476", "Mayor": "Q30185"}
TAGGED = (
    "The O\nmayor B-NOM-PER\nmet O\nKim B-NAM-PER\n. O\n\n"
    "Ada B-NAM-PER\nKing I-NAM-PER\nflew O\nto O\nOslo B-NAM-GPE\n. O\n"
)


def import_dictionary(store, folder, language="en", pages=PAGES):
    import_pages(store, folder / f"dumps_{language}", pages, QIDS, language)
    put(store, holdings_of(ACTOR.collection), [{"qid": "Q7259", "tid": "nm0000007", "rank": "normal"}])


def add_tagger(home, language="en"):
    (path := tagger_file(home, language)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_trained())


@cache
def _trained():
    """It learns the two sentences by heart, and tests ask it about no others."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "train")).write_text(TAGGED)
        sentences = read_conll(path)
        return train_tagger(
            Path(folder), "en", sentences * 30, sentences, Settings(embeddings="none")
        ).path.read_bytes()
