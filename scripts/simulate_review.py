"""Do the labels that the review queue asks for teach `linker match` more than random ones?

    python -m scripts.simulate_review --data FOLDER [SET]...

FOLDER holds tables/pairs/. The training split's labels answer the questions, so only its pairs are asked about.
Each figure is the F1 of `linker match --labels` at a score of 0.5, on pairs that were never asked about.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from linker.blocking.candidates import Candidates
from linker.tables.api import labels_of, prepare
from linker.tables.labels import Labels
from linker.tables.questions import Questions
from linker.tables.scoring import score

SETS = ["Abt-Buy", "Amazon-Google", "DBLP-ACM", "BeerAdvo-RateBeer", "iTunes-Amazon"]
FEW, MANY = 100, 500


def split(folder, name, task):
    frame = pd.read_csv(folder / f"{name}.csv.gz", header=0, names=["left_id", "right_id", "label"])
    return labels_of(frame.drop_duplicates(["left_id", "right_id"]), task)


def by_queue(task, answers):
    questions, asked = Questions(task, Labels.none(), answers.pairs), np.zeros(len(answers.values), bool)
    for _ in range(FEW):
        asked[questions.next(Candidates.from_codes(np.zeros(0, np.int64)))] = True
        questions.learn(answers.where(asked))
    return answers.where(asked)


def at_random(answers, count, seed):
    return answers.where(np.random.default_rng(seed).permutation(len(answers.values)) < count)


def f1(task, labels, test):
    scores = score(task, labels, test.pairs, None, ())
    said = scores.chances[scores.pairs.codes().searchsorted(test.pairs.codes())] >= 0.5
    return 2 * (said & (test.values == 1)).sum() / (said.sum() + test.values.sum())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", default="test", choices=["valid", "test"], help="the pairs to measure on")
    parser.add_argument("--draws", type=int, default=3, help="of random labels, whose mean F1 is shown")
    parser.add_argument("sets", nargs="*", default=SETS)
    given = parser.parse_args()
    print(f"| set | no labels | {FEW} by the queue | {FEW} at random | {MANY} at random |\n|---|---|---|---|---|")
    for name in given.sets:
        folder = given.data / "tables" / "pairs" / name
        task = prepare(
            folder / "tableA.csv.gz", folder / ("AmazonMusic.csv.gz" if name == "iTunes-Amazon" else "tableB.csv.gz")
        )
        answers, test = split(folder, "train", task), split(folder, given.split, task)
        answers = answers.where(np.isnan(test.of(answers.pairs)))
        cells = [f"{f1(task, labels, test):.3f}" for labels in (Labels.none(), by_queue(task, answers))]
        for count in (FEW, MANY):
            enough = len(answers.values) > count
            drawn = [f1(task, at_random(answers, count, seed), test) for seed in range(given.draws if enough else 1)]
            spread = f"{min(drawn):.3f} to {max(drawn):.3f}" if enough else f"all {len(answers.values)}"
            cells.append(f"{np.mean(drawn):.3f} ({spread})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
