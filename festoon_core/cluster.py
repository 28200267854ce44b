"""Running `map_jobs` on a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from festoon_core.errors import FestoonError
from festoon_core.parallel import WorkerPool, cluster_pool

if TYPE_CHECKING:
    from distributed import Client

TIMEOUT_SECONDS = 10
"""For the connection to the scheduler, and for its first worker to register."""


class _ClusterExecutor(Executor):
    """Returns Dask's own futures: those of `Client.get_executor` hang if the scheduler dies."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def submit(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._client.submit(function, *args, pure=False, **kwargs)


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Run the parallel work inside the block on a Dask cluster.

    Args:
        address: The scheduler's address. Its workers need the same version of Festoon, and the
            input files at the same paths.

    Raises:
        FestoonError: Dask is not installed, or the scheduler or its workers are unusable.
    """
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise FestoonError('a cluster needs Dask: pip install ".[cluster]"') from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs tracebacks
    try:
        client = Client(address, timeout=TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FestoonError(f"no Dask scheduler responds ({error})", address) from None
    with client:
        _check_workers(client, address)
        pool = WorkerPool(_ClusterExecutor(client), len(client.nthreads()))
        try:
            with cluster_pool.set(pool):
                yield
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise FestoonError("the connection to the scheduler was lost", address) from error
        except KilledWorker as error:
            raise FestoonError("one task killed every worker that ran it", address) from error


def _check_workers(client: Client, address: str) -> None:
    try:
        client.wait_for_workers(1, TIMEOUT_SECONDS)
    except TimeoutError:
        raise FestoonError("the scheduler has no workers", address) from None
    expected = version("festoon")
    for worker, actual in client.run(version, "festoon", on_error="return").items():
        if actual != expected:
            raise FestoonError(f"this worker does not have Festoon {expected} installed", worker)
