"""Compilation of numerical kernels with numba."""

from collections.abc import Callable
from typing import Any

import numba

from festoon_core.directories import get_user_directory


def compile_kernel[Kernel: Callable[..., Any]](**options: Any) -> Callable[[Kernel], Kernel]:
    """Return `numba.njit(cache=True, **options)`, made to work in a read-only install."""
    compile_cached = numba.njit(cache=True, **options)

    def decorate(kernel: Kernel) -> Kernel:
        try:
            return compile_cached(kernel)
        except RuntimeError:  # neither the package nor the home directory is writable
            vars(numba.config)["CACHE_DIR"] = str(get_user_directory("cache") / "numba")
            return compile_cached(kernel)

    return decorate
