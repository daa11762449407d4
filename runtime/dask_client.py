"""The connection to a Dask cluster."""

import logging
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError

from runtime.errors import CatalinkError, explained
from runtime.fingerprints import of_code
from runtime.parallel import Partition, Result, in_order

_SHARED_CODE = ("runtime", "records", "store", "wikidata", "importer", "linker")
_FAILURES = (OSError, CancelledError, ClosedClientError, KilledWorker)
_POLL_SECONDS, _CLOSING_SECONDS = 1, 5
_PARTITIONS_PER_THREAD = 2


class Cluster:
    def __init__(self, address: str, wait_seconds: float) -> None:
        self._address, self._wait_seconds = address, wait_seconds
        logging.getLogger("distributed.client").disabled = True  # It adds tracebacks to the failures that it raises.
        with self._explaining(ValueError):
            self._client = Client(address, timeout=wait_seconds, set_as_default=False)

    def close(self) -> None:
        with suppress(TimeoutError):  # A lost scheduler has been reported.
            self._client.close(_CLOSING_SECONDS)

    def map(
        self, function: Callable[[Partition], Result], partitions: Iterable[Partition], reads: Path | None
    ) -> Iterator[Result]:
        with self._explaining():
            threads = self._wait_for_threads()
            # The function travels once. As a task's result, unlike scattered data, it outlives a killed worker.
            packed = cloudpickle.dumps(function), of_code(*_SHARED_CODE), reads
            shared = self._client.submit(_Travelling, *packed, pure=False)

        def submit(partition: Partition) -> Callable[[], Result]:
            with self._explaining():
                # Dask would look through a list or a tuple for tasks.
                future = self._client.submit(_apply, shared, partial(_itself, partition), pure=False)
            return partial(self._result, future)

        return in_order(submit, partitions, _PARTITIONS_PER_THREAD * threads)

    def _result(self, future: Future[Any]) -> Any:
        with self._explaining():
            while future.status != "error":  # Else a partition's own TimeoutError would be waited out for ever.
                try:
                    # The limit covers the result's journey here, too.
                    return future.result(self._wait_seconds if future.done() else _POLL_SECONDS)
                except TimeoutError:
                    self._wait_for_threads()
            return future.result()

    def _wait_for_threads(self) -> int:
        """Left to itself, Dask waits for a worker for ever."""
        deadline = time.monotonic() + self._wait_seconds
        while not (threads := self._count_threads()):
            if time.monotonic() > deadline:
                raise CatalinkError(f"the cluster at {self._address} has had no worker for {self._wait_seconds:g} s")
            time.sleep(_POLL_SECONDS / 4)
        return threads

    def _count_threads(self) -> int:
        if self._client.status != "running":
            raise ConnectionError("the scheduler is gone")
        # A scheduler that is frozen or cut off keeps its connection open.
        return sum(self._client.nthreads(callback_timeout=self._wait_seconds).values())

    def _explaining(self, *kinds: type[Exception]) -> AbstractContextManager[None]:
        return explained(f"cannot use the cluster at {self._address}", *_FAILURES, *kinds)


class _Travelling:
    """A function that stays packed until a worker, found fit for it, first calls it."""

    def __init__(self, pickled: bytes, code: str, reads: Path | None) -> None:
        self._arguments = pickled, code, reads

    def __reduce__(self) -> tuple[Any, ...]:
        return _Travelling, self._arguments

    @cached_property
    def function(self) -> Callable[[Any], Any]:
        pickled, code, reads = self._arguments
        if code != of_code(*_SHARED_CODE):
            raise CatalinkError(f"the worker on {socket.gethostname()} runs another version of catalink")
        if reads and not reads.exists():
            raise CatalinkError(
                f"the worker on {socket.gethostname()} cannot see {reads}; each needs that folder at the same path"
            )
        return cloudpickle.loads(pickled)


def _apply(shared: _Travelling, partition: Callable[[], Any]) -> Any:
    return shared.function(partition())


def _itself(value: Partition) -> Partition:
    return value
