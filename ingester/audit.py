"""Holding confident links back when their reviews show that too many are wrong."""

from datetime import timedelta

from ingester.holding import HeldBack
from records.catalogs import Entity
from store.database import Store
from store.parts import links_of
from store.reviews import audited
from store.verdicts import newest_verdict

_USUAL_TARGET = 0.99
# One wrong link may be the error that the precision allows.
_FEWEST_WRONG = 2
# Back from the last review. The short one keeps a good audit of weeks ago from hiding a bad one.
_SPANS = (timedelta(days=1), timedelta(days=30))


def check_audit(store: Store, entity: Entity) -> None:
    """Linking again drops the wrong links that were seen and not their like, so it lifts no hold."""
    reviews = audited(store, entity, after=store.fact(_closed_fact(entity)) or 0)
    links = store.current(links_of(entity))
    target = (links and links.details.get("precision_target")) or _USUAL_TARGET
    last = max((moment for moment, _ in reviews), default=None)
    for span in _SPANS:
        results = [is_right for moment, is_right in reviews if last and last - moment <= span]
        wrong = results.count(False)
        if wrong >= _FEWEST_WRONG and results.count(True) / len(results) < target:
            raise HeldBack(
                f"reviews found {wrong:,} of {len(results):,} confident links wrong, which misses the precision of "
                f"{target:g}; review more, or mend the cause and run `ingester verdicts close-audit {entity}`"
            )


def close_audit(store: Store, entity: Entity) -> None:
    """The reviews so far stay as verdicts, and hold nothing back any more."""
    store.set_fact(_closed_fact(entity), newest_verdict(store, entity.collection))


def _closed_fact(entity: Entity) -> str:
    return f"closed audit of {entity}"
