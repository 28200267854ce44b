"""An ordered, bounded parallel map over local processes or a cluster, and its progress bar."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from festoon_core.errors import FestoonError

if TYPE_CHECKING:
    from concurrent.futures import Executor

TASKS_PER_WORKER = 6
"""How many tasks are submitted ahead of the consumer, which bounds the memory of results."""

# The workers provide the parallelism, so their numerical libraries get one thread each.
_WORKER_ENVIRONMENT = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONSAFEPATH"], "1"
)


class WorkerPool(NamedTuple):
    executor: Executor
    worker_count: int


cluster_pool: ContextVar[WorkerPool | None] = ContextVar("cluster_pool", default=None)
"""Replaces the local processes inside `cluster`."""

_can_fork = ContextVar("can_fork", default=False)
_task_lock = threading.RLock()
_environment_lock = threading.Lock()


def map_jobs[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """Yield `work(item)` for each item in order, from `jobs` processes (default: one per core).

    Inside `cluster`, the cluster's workers run every task whatever `jobs` is.
    """
    if jobs == 1 and not cluster_pool.get():
        return map(work, items)
    return _map_in_workers(partial(_run_task, Path.cwd(), work), items, jobs)


@contextmanager
def allow_fork() -> Iterator[None]:
    """Fork workers, which saves half a second. Only for a command that keeps no pipes open."""
    threads = list(Path("/proc/self/task").glob("*"))  # only Linux lists them, and forks safely
    with _can_fork.set(len(threads) == 1):
        yield


def _map_in_workers[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> Iterator[Result]:
    from concurrent.futures import BrokenExecutor, Executor

    try:
        with _open_pool(jobs) as (executor, worker_count):
            # loky and Dask override `map` with versions that submit every item at once.
            yield from Executor.map(
                executor, work, items, buffersize=TASKS_PER_WORKER * worker_count
            )
    except BrokenExecutor as error:
        raise FestoonError("a worker process was killed, possibly for lack of memory") from error


@contextmanager
def _open_pool(jobs: int | None) -> Iterator[WorkerPool]:
    """Use loky, which pickles users' feature functions and does not re-import `__main__`."""
    if pool := cluster_pool.get():
        yield pool
        return
    from multiprocessing import get_context

    import loky

    worker_count, is_forked = jobs or loky.cpu_count(), _can_fork.get()
    options = {"initializer": _initialize_worker, "initargs": (os.getpid(),)}
    with _set_safe_path():
        if is_forked:
            executor = loky.ProcessPoolExecutor(
                worker_count, context=get_context("fork"), **options
            )
        else:
            executor = loky.get_reusable_executor(
                worker_count, timeout=300, env=_WORKER_ENVIRONMENT, **options
            )
        executor.submit(int)  # starts the workers and their resource trackers
    try:
        yield WorkerPool(executor, worker_count)
    finally:  # a reusable executor may be serving other threads, so only Ctrl-C stops it
        if is_forked or isinstance(sys.exception(), KeyboardInterrupt):
            executor.shutdown(kill_workers=True)


@contextmanager
def _set_safe_path() -> Iterator[None]:
    """Keep the working directory off `sys.path` in the interpreters that start in the block."""
    with _environment_lock:
        was_set = "PYTHONSAFEPATH" in os.environ
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            if not was_set:
                del os.environ["PYTHONSAFEPATH"]


def _run_task[Item, Result](
    working_directory: Path, work: Callable[[Item], Result], item: Item
) -> Result:
    """Call `work(item)` in `working_directory` under a lock; pysptk is not thread-safe."""
    with _task_lock, chdir(working_directory):
        return work(item)


def _initialize_worker(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    raise_gc_threshold()
    threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    """Exit when the parent dies; an orphaned worker would hold the command's pipes open."""
    while os.getppid() == parent_pid:
        time.sleep(0.05)
    os._exit(1)


def raise_gc_threshold() -> None:
    """Collect less often: words and labels form few cycles, and the default costs 5% of a run."""
    gc.set_threshold(200_000)


def track_progress[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterable[Item]:
    """Return `items`, with a progress bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, description, total, leave=False, delay=0.5)
