"""The one place that sets numba's options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from plantednet.errors import log
from plantednet.kernels.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing: their callers pass in all memory. So reference counting is off, and
# handing arrays from one function to the next costs nothing.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: F) -> F:
    """Compile a serial function that releases the GIL, and keep the result on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(dispatcher)
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """Compile a part of a kernel that is inlined into its callers. Python cannot call it."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def subroutine(function: F) -> F:
    """Compile a part of a kernel that is too large or too rarely run to be worth inlining."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("plantednet.")
        if ours and not self.told:
            self.told = True
            log.warning("Compiling for this machine. That takes some seconds, on first use only.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
