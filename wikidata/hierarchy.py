"""The subclass hierarchy (P279): all below the declared classes, and all above the items' occupations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

import pyarrow as pa

from records.catalogs import Entity, all_entities
from store.pairs import table_of
from wikidata.properties import selectors_of
from wikidata.source import Selectors, Source

Neighbours: TypeAlias = Callable[[Sequence[str]], Mapping[str, list[str]]]


def selectors_with_subclasses(entity: Entity, children: Neighbours) -> Selectors:
    return {pid: set(_walk(roots, children)) for pid, roots in selectors_of(entity).items()}


def updated_hierarchy(stored: pa.Table, source: Source, occupations: Iterable[str]) -> pa.Table:
    """The stored edges, with those that the source has just given in place of their older versions."""
    roots = {root for entity in all_entities() for roots in selectors_of(entity).values() for root in roots}
    below, above = _walk(roots, source.children), _walk(occupations, source.parents)
    old = set(zip(stored["child"].to_pylist(), stored["parent"].to_pylist(), strict=True))
    if source.is_live:
        edges = {(child, parent) for child, parent in old if parent not in below and child not in above}
    else:  # A file may be an extract, which says nothing of the classes that it lacks.
        stated = source.parents([child for child, _ in old])
        edges = {(child, parent) for child, parent in old if parent in stated.get(child, [parent])}
    edges |= {(child, parent) for parent, children in below.items() for child in children}
    edges |= {(child, parent) for child, parents in above.items() for parent in parents}
    return table_of(sorted(edges), stored.schema)


def _walk(start: Iterable[str], neighbours: Neighbours) -> dict[str, list[str]]:
    """Each class that can be reached, with its neighbours. The real hierarchy has cycles."""
    reached: dict[str, list[str]] = {}
    level = sorted(start)
    while level:
        found = neighbours(level)
        reached |= {qid: found.get(qid, []) for qid in level}
        level = sorted({other for qid in level for other in reached[qid] if other not in reached})
    return reached
