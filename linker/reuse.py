"""Training, evaluating and linking only if something that they depend on has changed.

The linker's libraries take seconds to load, so they load only when there is work.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from linker.classifiers.choice import Choice
from linker.classifiers.registry import DEFAULT
from linker.inputs import Inputs
from linker.options import CANDIDATES, Options
from records.catalogs import Entity
from runtime.fingerprints import fingerprint, of_content
from runtime.progress import note
from store.database import Store
from store.model_files import model_path
from store.models import Import
from store.parts import links_of
from store.reading import is_readable


class Reusing:
    """One entity's steps, on the store as it is at the first of them. The results are those of `linker.tasks`."""

    def __init__(self, store: Store, entity: Entity) -> None:
        self._store, self._entity = store, entity

    def train(self, choice: Choice, candidates: int) -> dict[str, int]:
        """How many `items` and `pairs` the model has learnt from."""

        def work() -> dict[str, int]:
            from linker.tasks import train

            training = train(self._store, self._entity, choice, candidates)
            return {"items": training.items, "pairs": training.pairs}

        settings = [vars(choice), candidates]
        return self._once(f"training of {choice.name}", settings, work, lambda: self._model(choice.name))

    def train_again(self) -> dict[str, int]:
        """The default classifier, with the parameters and the candidates that it was last trained with."""
        return self.train(*self._last_settings())

    def confident_precision(self, options: Options) -> float | None:
        """In cross-validation, of what `train_again` trains."""
        choice, candidates = self._last_settings()

        def work() -> float | None:
            from linker.tasks import evaluate

            return evaluate(
                self._store, self._entity, choice, options=options, candidates=candidates
            ).confident_precision

        return self._once("evaluation", [vars(choice), candidates, options], work)

    def link(self, classifier: str, options: Options) -> Import:
        def work() -> None:
            from linker.tasks import link

            link(self._store, self._entity, classifier, options)

        def left() -> str | None:
            links = self._store.current(links_of(self._entity))
            return links.token if links and is_readable(self._store, links) else None

        # The model is noted before the work, during which another command may train a new one.
        if model := self._model(classifier):
            self._once("linking", [options, model], work, left)
        else:
            work()  # Names the command to run first, before any items are fetched.
        links = self._store.current(links_of(self._entity))
        assert links  # Either branch has left them.
        if links.details["obstacle"] and links.details["unlinked_items"]:
            note(f"No link is confident: {links.details['obstacle']}.")
        return links

    def _once(
        self, step: str, settings: list[object], work: Callable[[], Any], left: Callable[[], str | None] = lambda: None
    ) -> Any:
        """`left` stands for what the step leaves behind, which may have been lost or replaced since."""
        name, inputs = f"{step} for {self._entity}", self._inputs
        done = self._store.fact(name)
        if done and done["fingerprint"] == fingerprint(inputs, settings, left()):
            note(f"Nothing has changed since the last {name}, so that one stands.")
            return done["result"]
        result = work()
        self._store.set_fact(name, {"fingerprint": fingerprint(inputs, settings, left()), "result": result})
        return result

    def _last_settings(self) -> tuple[Choice, int]:
        params, candidates = self._store.fact(_settings_fact(self._entity, DEFAULT)) or ({}, CANDIDATES)
        return Choice(DEFAULT, params), candidates

    def _model(self, classifier: str) -> str | None:
        path = model_path(self._store, self._entity, classifier)
        return of_content(path) if path.exists() else None

    @cached_property
    def _inputs(self) -> list[str]:
        return Inputs(self._store, self._entity).tokens


def note_settings(store: Store, entity: Entity, choice: Choice, candidates: int) -> None:
    """They outlast the model's file, which an upgrade can make unreadable."""
    store.set_fact(_settings_fact(entity, choice.name), [dict(choice.params), candidates])


def _settings_fact(entity: Entity, classifier: str) -> str:
    return f"settings of {classifier} for {entity}"
