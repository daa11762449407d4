"""Running partitions on this machine's cores. Threads suffice: the kernels release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Partition = TypeVar("Partition")
Result = TypeVar("Result")

# Each worker holds a partition in memory.
_MOST_WORKERS = 8


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


def map_partitions(function: Callable[[Partition], Result], partitions: Iterable[Partition]) -> Iterator[Result]:
    """Results in the order of the partitions, with few of them in memory at once."""
    workers = worker_count()
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for partition in partitions:
            running.append(pool.submit(function, partition))
            if len(running) > workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def read_ahead(values: Iterable[Result]) -> Iterator[Result]:
    """Produce the next value in another thread while the caller works on this one."""
    iterator = iter(values)
    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(lambda: [next(iterator)])
        while True:
            try:
                (value,) = upcoming.result()
            except StopIteration:
                return
            upcoming = pool.submit(lambda: [next(iterator)])
            yield value


@contextmanager
def write_behind(write: Callable[[Partition], None]) -> Iterator[Callable[[Partition], None]]:
    """Write in another thread, in order, while the caller prepares the next partition."""
    writing: list[Future[None]] = []

    def hand_over(partition: Partition) -> None:
        if writing:
            writing.pop().result()
        writing.append(pool.submit(write, partition))

    with ThreadPoolExecutor(1) as pool:
        yield hand_over
        for last in writing:
            last.result()
