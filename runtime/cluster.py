"""Running partitions on a Dask cluster if one is set, and otherwise on this machine's cores."""

import atexit
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from runtime.errors import CatalinkError
from runtime.parallel import Partition, Result, map_partitions
from runtime.settings import Section

if TYPE_CHECKING:
    from runtime.dask_client import Cluster


class ClusterSettings(Section):
    table: ClassVar[str] = "cluster"

    scheduler: str | None = Field(None, description="A Dask scheduler's address, such as tcp://scheduler:8786.")
    wait_seconds: float = Field(60, gt=0, description="How long to wait for the scheduler, or for any worker.")


def distribute(
    function: Callable[[Partition], Result], partitions: Iterable[Partition], reads: Path | None = None
) -> Iterator[Result]:
    """Like `map_partitions`, for a function that may run in another process, and twice.

    It must have no effect but its result, and hold no secret. `reads` is a file that every worker must see.
    """
    # What runs in another thread is a partition already, here or on a worker, which must not need the settings file.
    settings = ClusterSettings.load() if threading.current_thread() is threading.main_thread() else None
    if not settings or not settings.scheduler:
        return map_partitions(function, partitions)
    return _connected(settings.scheduler, settings.wait_seconds).map(function, partitions, reads)


@cache
def _connected(address: str, wait_seconds: float) -> "Cluster":
    if not find_spec("distributed"):
        raise CatalinkError("a cluster needs Dask: run `pip install 'catalink[cluster]'`")
    from runtime.dask_client import Cluster

    cluster = Cluster(address, wait_seconds)
    atexit.register(cluster.close)
    return cluster
