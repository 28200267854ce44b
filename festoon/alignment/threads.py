"""Threads for the aligner's short serial phases, whose matrix products release the GIL."""

import os
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 4


def open_thread_pool(jobs: int | None) -> ThreadPoolExecutor:
    """Return a pool of `jobs` threads (default: one per core), at most `MAX_THREADS`."""
    return ThreadPoolExecutor(min(jobs or os.process_cpu_count() or 1, MAX_THREADS))
