"""Train the mention tagger on public data with the real command, and measure it on the test files.

python -m scripts.benchmark_tagger --data FOLDER [SET]...
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from corpus.text.measures import annotations_of, score
from corpus.text.tagging.conll import Sentence, read_conll
from corpus.text.tagging.tagger import Tagger, load_tagger
from scripts.timing import timed

WORDS, TEXTS = 500, 15


@dataclass(frozen=True)
class DataSet:
    language: str
    train: str
    test: str
    options: tuple[str, ...] = ()


SETS = {
    "en-wikineural": DataSet("en", "val.conllu.gz", "test.conllu.gz"),
    "es-wikineural": DataSet("es", "val.conllu.gz", "test.conllu.gz"),
    "zh-gsdsimp": DataSet(
        "zh", "zh_gsdsimp-ud-train.iob2.gz", "zh_gsdsimp-ud-test.iob2.gz", ("--dev", "zh_gsdsimp-ud-dev.iob2.gz")
    ),
    # The training file is a draft, with a type that the release dropped.
    "en-ewt": DataSet(
        "en",
        "older_commit/en_ewt-ud-train.iob2.gz",
        "en_ewt-ud-test.iob2.gz",
        ("--dev", "en_ewt-ud-dev.iob2.gz", "--ignore-type", "OTH"),
    ),
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SETS)))
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path), help="Holds text/ner/SET/.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep each set's workspace in here.")
@click.option("--embeddings", help="Passed on to the command.")
def main(names: tuple[str, ...], data: Path, keep: Path | None, embeddings: str | None) -> None:
    print(f"set\tprecision\trecall\tF1\ttraining s\ttraining CPU s\t{WORDS} words ms\t{WORDS} words CPU ms")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or SETS:
            chosen, folder, home = SETS[name], data / "text/ner" / name, (keep or Path(scratch)).resolve() / name
            seconds = train(chosen, folder, home, ["--embeddings", embeddings] if embeddings else [])
            tagger, sentences = load_tagger(home, chosen.language), read_conll(folder / chosen.test)
            assert tagger
            gold, found = (
                [one for at, mentions in enumerate(side) for one in annotations_of(str(at), mentions)]
                for side in ([each.mentions for each in sentences], tagger.tag(sentences))
            )
            counts = score(gold, found, ["type"])["strong_typed_mention_match"]
            shares = (f"{share:.3f}" for share in (counts.precision, counts.recall, counts.f1))
            print(name, *shares, *map(round, (*seconds, *milliseconds(tagger, sentences))), sep="\t", flush=True)


def train(chosen: DataSet, folder: Path, home: Path, options: list[str]) -> tuple[float, float]:
    """The seconds that it took by the clock, and of CPU."""
    command = [Path(sys.executable).with_name("catalink"), "text", "train", chosen.train, "--language", chosen.language]
    cost = timed([*command, *chosen.options, *options], folder, CATALINK_HOME=str(home))
    return cost.seconds, cost.cpu_seconds


def milliseconds(tagger: Tagger, sentences: Sequence[Sentence]) -> tuple[float, float]:
    """Medians over different raw texts, by the clock and of CPU. Words are the file's tokens without punctuation."""
    times, text, words = [], "", 0
    for sentence in sentences:
        text += sentence.text + " "
        words += sum(any(map(str.isalnum, token)) for token in sentence.tokens)
        if words >= WORDS and len(times) < TEXTS:
            clock, cpu = time.perf_counter(), time.process_time()
            tagger.mentions(text)
            times.append((time.perf_counter() - clock, time.process_time() - cpu))
            text, words = "", 0
    by_clock, of_cpu = (statistics.median(each) * 1000 for each in zip(*times, strict=True))
    return by_clock, of_cpu


if __name__ == "__main__":
    main()
