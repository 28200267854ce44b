"""Thread limit for small matrix products."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_get_controller = cache(ThreadpoolController)


def limit_blas_threads() -> AbstractContextManager[object]:
    """Run BLAS on one thread; more would add processor time and could reorder sums."""
    return _get_controller().limit(limits=1, user_api="blas")
