"""The worst mistakes of a cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from linker.explanation.fields import shown
from linker.learning.examples import Examples
from linker.pairing.job import Job
from linker.study.evaluation import MATCH_SCORE, Answers
from records import schema

_SHOWN = 10


@dataclass(frozen=True)
class Card:
    id: str
    url: str
    name: str
    facts: str


@dataclass(frozen=True)
class Mistake:
    item: Card
    record: Card  # the item's own
    chosen: Card | None  # a wrong one
    score: float | None
    verdict: str


def wrong_links(job: Job, examples: Examples, answers: Answers) -> list[Mistake]:
    """The highest scores first."""
    rows = _rows(examples, answers).query("~right and score >= @MATCH_SCORE").sort_values("score", ascending=False)
    return [
        _mistake(job, examples, each.example, each.row, each.score, "confident" if each.confident else "uncertain")
        for each in rows.drop_duplicates("group").head(_SHOWN).itertuples()
    ]


def missed_links(job: Job, examples: Examples, answers: Answers) -> list[Mistake]:
    """The lowest scores first; an item whose record was not even its best candidate has none."""
    counted = np.flatnonzero(examples.weight > 0)
    scores = _rows(examples, answers).query("right").groupby("example")["score"].max().reindex(counted)
    missed = scores[~(scores >= MATCH_SCORE)].sort_values(na_position="first", kind="stable")
    missed = missed[~pd.Index(examples.group[missed.index]).duplicated()].head(_SHOWN)
    blocked = examples.pairs.candidates.item[examples.label]

    def why(example: int, score: float) -> str:
        return "not found by blocking" if example not in blocked else "outranked" if np.isnan(score) else "scored low"

    return [_mistake(job, examples, example, None, score, why(example, score)) for example, score in missed.items()]


def _rows(examples: Examples, answers: Answers) -> pd.DataFrame:
    right, row = examples.label[answers.pair], examples.pairs.candidates.row[answers.pair]
    return pd.DataFrame(vars(answers)).assign(right=right, row=row, group=examples.group[answers.example])


def _mistake(job: Job, examples: Examples, example: int, chosen: int | None, score: float, verdict: str) -> Mistake:
    def record(row: int) -> Card:
        (found,) = schema.complete(job.target.take(np.array([row]))).to_pylist()
        return _card(found, job.entity.collection.page_of)

    qid = examples.qid.slice(example, 1)
    item = _card(
        job.items.filter(pc.is_in(job.items["id"], qid)).to_pylist()[0], "https://www.wikidata.org/wiki/{}".format
    )
    own, wrong = record(job.right.among(qid).row[0]), None if chosen is None else record(chosen)
    return Mistake(item, own, wrong, None if np.isnan(score) else score, verdict)


def _card(record: dict[str, Any], page_of: Callable[[str], str]) -> Card:
    died = shown(record, "died", 1)
    about = shown(record, "descriptions", 1) or shown(record, "occupations", 3) or shown(record, "extras", 1)
    facts = [shown(record, "born", 1), died and f"died {died}", about]
    return Card(record["id"], page_of(record["id"]), shown(record, "names", 1), " · ".join(filter(None, facts)))
