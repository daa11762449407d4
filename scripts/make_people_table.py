"""A generated table of people with duplicates, to time `linker dedupe` on. It says nothing about accuracy.

    python -m scripts.make_people_table ROWS > people.csv

The column `person` is the truth, so pass `--ignore person`.
"""

import sys

import numpy as np
import pandas as pd

DUPLICATES = 0.3  # of the rows
SLIPS, GAPS = 0.15, 0.08  # of a duplicate's cells

_SYLLABLES = [first + vowel + last for first in "bdfghklmnprstvz" for vowel in "aeiou" for last in ("", "n", "r", "l")]


def people(rows: int, seed: int = 0) -> pd.DataFrame:
    random, count = np.random.default_rng(seed), round(rows * (1 - DUPLICATES))

    def words(distinct: int, syllables: int) -> pd.Series:
        """A few of them are very common, as with real names."""
        known = pd.Series(["".join(parts).title() for parts in random.choice(_SYLLABLES, (distinct, syllables))])
        shares = 1 / (np.arange(distinct) + 10)
        return known.take(random.choice(distinct, count, p=shares / shares.sum())).reset_index(drop=True)

    def digits(low: int, high: int) -> pd.Series:
        return pd.Series(random.integers(low, high, count)).astype(str)

    columns = {
        "first_name": words(5000, 2),
        "surname": words(100_000, 3),
        "born": (np.datetime64("1930-01-01") + random.integers(28_000, size=count)).astype(str),
        "address": digits(1, 300) + " " + words(30_000, 2) + random.choice([" Street", " Road", " Lane"], count),
        "city": words(2000, 3),
        "postcode": digits(10_000, 99_999),
        "phone": "0" + digits(10**9, 10**10),
        "person": np.arange(count),
    }
    table = pd.DataFrame(columns)
    copies = table.sample(rows - count, replace=True, random_state=seed, ignore_index=True)
    for name in copies.columns.drop("person"):
        draw = random.random(len(copies))
        copies.loc[draw < SLIPS, name] = [_slip(text, random) for text in copies.loc[draw < SLIPS, name]]
        copies.loc[draw > 1 - GAPS, name] = None
    return pd.concat([table, copies]).sample(frac=1, random_state=seed, ignore_index=True)


def _slip(text: str, random: np.random.Generator) -> str:
    at = int(random.integers(len(text)))
    choices = "0123456789" if text[at].isdigit() else "aeinorst" if text[at].isalpha() else text[at]
    return text[:at] + choices[random.integers(len(choices))] + text[at + 1 :]


if __name__ == "__main__":
    people(int(sys.argv[1])).to_csv(sys.stdout, index_label="id")
