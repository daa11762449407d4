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
    with ThreadPoolExecutor(worker_count()) as pool:
        yield from in_order(lambda partition: pool.submit(function, partition).result, partitions, worker_count())


def in_order(
    start: Callable[[Partition], Callable[[], Result]], partitions: Iterable[Partition], ahead: int
) -> Iterator[Result]:
    """`start` sets a partition going, and returns what waits for its result."""
    running: deque[Callable[[], Result]] = deque()
    for partition in partitions:
        running.append(start(partition))
        if len(running) > ahead:
            yield running.popleft()()
    while running:
        yield running.popleft()()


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
