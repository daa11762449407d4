"""The steps that a run has finished, kept in the store so that the next run can go on after a crash."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from catalink.run.settings import RunSettings
from store.database import Store
from store.models import now


class Journal:
    def __init__(self, store: Store, catalog: str, job: list[Any], restart: bool) -> None:
        """`job` is JSON that describes the work. A journal of other work, or an old one, is dropped."""
        self._store, self._name, self._job = store, f"run of {catalog}", job
        left = store.fact(self._name)
        limit = timedelta(hours=RunSettings.load().resume_hours)
        fits = left and left["job"] == job and now() - datetime.fromisoformat(left["at"]) < limit
        self._steps: dict[str, Any] = left["steps"] if fits and not restart else {}
        self.is_resumed = bool(self._steps)

    def once(self, step: str, work: Callable[[], Any]) -> Any:
        """The step's result, which must be JSON."""
        if step not in self._steps:
            self._steps[step] = work()
            self._store.set_fact(self._name, {"job": self._job, "at": now().isoformat(), "steps": self._steps})
        return self._steps[step]

    def close(self) -> None:
        self._store.set_fact(self._name, None)
