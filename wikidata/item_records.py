"""Digests as records."""

from collections.abc import Mapping
from itertools import chain, zip_longest
from typing import Any

from records.catalogs import Entity
from wikidata import properties
from wikidata.digests import Digest, distinct
from wikidata.entity_json import DEPRECATED
from wikidata.genders import gender_of

_KEPT_AS_QIDS = (properties.INSTANCE_OF, properties.BIRTH_PLACE, properties.DEATH_PLACE)
_MOST_UNLINKED_RELATED = 50


def record_of(
    qid: str, digest: Digest, entity: Entity, labels: Mapping[str, list[str]], related: list[str]
) -> dict[str, Any]:
    """`labels` are those of the items that the digest names. `related` are entries "QID:TID"."""

    def labels_of(pids: tuple[str, ...]) -> list[str]:
        return distinct(label for other in digest.items_of(pids) for label in labels.get(other, ()))

    return {
        "id": qid,
        "kind": entity.kind,
        "names": digest.names,
        "born": _dates(digest, properties.BORN[entity.kind]),
        "died": _dates(digest, properties.DIED[entity.kind]),
        "gender": gender_of(digest.items_of([properties.GENDER])),
        "urls": distinct(digest.urls),
        "identifiers": _identifiers(digest),
        "occupations": distinct(digest.items_of([properties.OCCUPATION])),
        "descriptions": digest.descriptions,
        "related": distinct(entry.partition(":")[2] for entry in related),
        **{field: labels_of(pids) for field, pids in properties.labelled_fields(entity.kind).items()},
        **dict(zip(("latitude", "longitude"), digest.position or (), strict=False)),
        "extras": [
            *(f"{tag}:{name}" for tag, pids in properties.LABELLED_TAGS.items() for name in labels_of(pids)),
            *distinct(f"{pid}:{other}" for pid in _KEPT_AS_QIDS for other in digest.items_of([pid])),
            *digest.notes,
            *(f"related_item:{entry}" for entry in related),
            *(f"unlinked_related:{other}" for other in _unlinked_related(qid, digest, entity, related)),
        ],
    }


def _unlinked_related(qid: str, digest: Digest, entity: Entity, related: list[str]) -> list[str]:
    """The properties take turns, so that a long cast does not crowd out the director."""
    stated = [digest.items[pid] for pid in properties.ties_stated_by(entity) if pid in digest.items]
    left_out = {qid, *(entry.partition(":")[0] for entry in related)}
    others = distinct(chain.from_iterable(zip_longest(*stated)))
    return [other for other in others if other not in left_out][:_MOST_UNLINKED_RELATED]


def _dates(digest: Digest, pids: tuple[str, ...]) -> list[str]:
    return next((digest.dates[pid] for pid in pids if digest.dates.get(pid)), [])


def _identifiers(digest: Digest) -> list[str]:
    """A value that one statement deprecates is no evidence, whatever a second statement says."""
    rejected = {(pid, value) for pid, value, rank in digest.identifiers if rank == DEPRECATED}
    return distinct(f"{pid}:{value}" for pid, value, _ in digest.identifiers if (pid, value) not in rejected)
