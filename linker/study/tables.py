"""A study's results as the thesis's tables, and as JSON."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from linker.study.comparison import Result
from linker.study.evaluation import Rates, Spread
from records.catalogs import Entity

Results = dict[Entity, list[Result]]

_RATES = {"precision": "precision", "recall": "recall", "f1": "F1"}


@dataclass(frozen=True)
class Table:
    title: str | None
    headers: list[str]
    rows: list[list[str]]


def tables_of(results: Results) -> list[Table]:
    flat = [(str(entity), result) for entity, found in results.items() for result in found]
    tables = [_details(flat)]
    if flat[0][1].evaluation.folds == 1:
        tables.append(_counts(flat))
    if flat[0][1].tuned:
        tables.append(_tuned(flat))
    catalogs = dict.fromkeys(entity.catalog for entity in results)
    if 1 < len(catalogs) < len(results):
        for catalog in catalogs:
            found = [result for entity in results if entity.catalog == catalog for result in results[entity]]
            tables.append(_averages(f"Averages of {catalog}, best first", found))
    if len(flat) > 1:
        tables.append(_averages("Averages, best first", [result for _, result in flat]))
    if len(flat) > len(results):
        tables.append(_best_three(results))
    return tables


def as_json(results: Results) -> list[dict[str, Any]]:
    return [
        {"catalog": entity.catalog, "entity": entity.name, "classifier": result.choice.name}
        | asdict(result.evaluation)
        | {"training_seconds": round(result.seconds, 2), "params": result.choice.params}
        | ({"tuned_params": [each.params for each in result.tuned]} if result.tuned else {})
        | ({"thesis": asdict(result.thesis)} if result.thesis else {})
        for entity, found in results.items()
        for result in found
    ]


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _details(flat: list[tuple[str, Result]]) -> Table:
    headers = ["entity", "classifier", "items", *_rate_headers(flat[0][1])]
    rows = []
    for entity, result in flat:
        found = result.evaluation
        rates = [_rate(each, found.folds) for each in _spreads(result)]
        shares = map(share, (found.blocking_recall, found.confident_precision, found.confident_recall))
        rows.append([entity, result.choice.name, f"{found.items:,}", *rates, *shares, f"{result.seconds:.1f} s"])
    return Table(None, [*headers, "blocking recall", "confident precision", "confident recall", "training"], rows)


def _counts(flat: list[tuple[str, Result]]) -> Table:
    def counts(rates: Rates) -> list[str]:
        return [f"{each:,.0f}" for each in (rates.hits, rates.false_links, rates.missed)]

    rows = [[entity, result.choice.name, *counts(result.evaluation)] for entity, result in flat]
    return Table("Links", ["entity", "classifier", "right", "wrong", "missed"], rows)


def _tuned(flat: list[tuple[str, Result]]) -> Table:
    rows = [
        [entity, choice.name, str(fold), choice.options]
        for entity, result in flat
        for fold, choice in enumerate(result.tuned, start=1)
    ]
    return Table("Parameters chosen", ["entity", "classifier", "fold", "parameters"], rows)


def _averages(title: str, results: list[Result]) -> Table:
    """As in the thesis, the spread is the mean of the entities' spreads."""
    by_name: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        by_name[result.choice.name].append(result)
    rows = []
    for name, found in sorted(by_name.items(), key=lambda pair: -sum(each.evaluation.f1.mean for each in pair[1])):
        means = np.mean([[(each.mean, each.deviation) for each in _spreads(result)] for result in found], axis=0)
        seconds = np.mean([each.seconds for each in found])
        rates = [_rate(Spread(*each), found[0].evaluation.folds) for each in means]
        rows.append([name, str(len(found)), *rates, f"{seconds:.1f} s"])
    return Table(title, ["classifier", "entities", *_rate_headers(results[0]), "training"], rows)


def _best_three(results: Results) -> Table:
    def best(found: list[Result], rate: str) -> str:
        means = {result.choice.name: getattr(result.evaluation, rate).mean for result in found}
        return ", ".join(f"{name} {means[name]:.3f}" for name in sorted(means, key=lambda name: -means[name])[:3])

    rows = [[str(entity), *(best(found, rate) for rate in _RATES)] for entity, found in results.items()]
    return Table("The best three", ["entity", *_RATES.values()], rows)


def _rate(spread: Spread, folds: int) -> str:
    return str(spread) if folds > 1 else share(spread.mean)


def _rate_headers(result: Result) -> list[str]:
    return [f"{prefix}{title}" for prefix in ["", *(["thesis "] if result.thesis else [])] for title in _RATES.values()]


def _spreads(result: Result) -> list[Spread]:
    return [getattr(rates, name) for rates in (result.evaluation, result.thesis) if rates for name in _RATES]
