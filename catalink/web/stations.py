"""What the server holds for each entity: loaded on first use, and again after each training or linking."""

import threading
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial

from werkzeug.exceptions import NotFound

from catalink.run.settings import RunSettings
from linker.options import Options
from linker.serving.answers import Answerer
from linker.serving.cards import Card, make_card
from linker.serving.desk import Desk, edition
from linker.serving.pooling import Pool
from linker.serving.queue import Queue
from records.catalogs import Entity, get_entity
from runtime.errors import CatalinkError
from store.database import Store
from store.verdicts import Pair

_CARDS_KEPT = 64


def entity_named(catalog: str, name: str) -> Entity:
    try:
        return get_entity(catalog, name)
    except CatalinkError as error:
        raise NotFound(str(error)) from None


class Station:
    def __init__(self, store: Store, entity: Entity) -> None:
        self.desk = desk = Desk(store, entity)
        self.queue, self.queue_lock = Queue(store, entity, desk.links, desk.edition[0] or ""), threading.Lock()
        self._answerers: dict[type[Answerer], Pool] = {}
        self._answerers_lock = threading.Lock()
        maker = ThreadPoolExecutor(1)
        self._card = lru_cache(_CARDS_KEPT)(lambda pair: maker.submit(make_card, desk, pair))

    def card(self, pair: Pair) -> "Future[Card | None]":
        """Asking for a card sets it being made, so asking early has it ready."""
        if (card := self._card(pair)).done() and card.exception():  # The fault may have passed.
            self._card.cache_clear()
        return self._card(pair)

    def answerer(self, kind: type[Answerer]) -> Pool:
        with self._answerers_lock:
            if kind not in self._answerers:
                self._answerers[kind] = Pool(kind(self.desk, Options(precision=RunSettings.load().precision)))
            return self._answerers[kind]


class Stations:
    def __init__(self, store: Store) -> None:
        self.store, self._lock = store, threading.Lock()
        self._loaders: dict[Entity, ThreadPoolExecutor] = defaultdict(partial(ThreadPoolExecutor, 1))
        self._newest: dict[Entity, tuple[object, Future[Station]]] = {}
        self._ready: dict[Entity, Station] = {}

    def of(self, entity: Entity) -> Station:
        """While a newer station loads, the last one goes on serving."""
        wanted = edition(self.store, entity)
        with self._lock:
            if entity not in self._newest or self._newest[entity][0] != wanted:
                self._newest[entity] = wanted, self._loaders[entity].submit(Station, self.store, entity)
            loading, ready = self._newest[entity][1], self._ready.get(entity)
        if ready and not loading.done():
            return ready
        if loading.exception():  # The next request tries again: an import may have been under way.
            self._newest.pop(entity, None)
            self._ready.pop(entity, None)
        self._ready[entity] = loading.result()
        return loading.result()
