"""Compiled kernels on disk, each in a file named after all that went into it.

numba's own cache notices changes to the kernel's file alone, and processes that compile at once can
mix up the numbered files in its index. Here there is no index, and a file appears whole or not at
all. Whatever goes wrong with a file costs one compilation.
"""

import hashlib
import os
import pickle
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, config, serialize, sigutils

from plantednet.kernels.digest import kernel_digest

_SUFFIX = ".kernel"
_KEEP_UNUSED_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_SETTINGS_THAT_CHANGE_CODE = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Takes the place of a dispatcher's cache, and uses the folder that numba would."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            store, file = self._locate(signature, context)
            content = file.read_bytes()
            checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(payload).digest():
                with suppress(OSError):
                    os.utime(file)
                return store.rebuild(context, pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            store, file = self._locate(signature, compiled.target_context)
            if store.check_cachable(compiled):
                _prune(file)
                payload = serialize.dumps(store.reduce(compiled))
                _write(file, hashlib.sha256(payload).digest() + payload)

    def _locate(self, signature: Any, context: Any) -> tuple[Any, Path]:
        """numba's serialiser, and the file `kernel.variant.version.kernel`.

        Variants are in use side by side, while a new version replaces the old.
        """
        function = self._dispatcher.py_func
        arguments, result = sigutils.normalize_signature(signature)
        code = kernel_digest(self._dispatcher, (tuple(arguments), result))
        if code is None:
            raise OSError("the kernel's globals changed while the process ran")
        try:
            store = caching.CompileResultCacheImpl(function)
        except RuntimeError as error:
            raise OSError("no folder for the cache is writable") from error
        variant = _short_hash(
            function.__module__,
            [str(argument) for argument in arguments],
            context.codegen().magic_tuple(),
            (sys.version, numba.__version__, llvmlite.__version__, np.__version__),
            [getattr(config, name, None) for name in _SETTINGS_THAT_CHANGE_CODE],
        )
        name = f"{function.__name__}.{variant}.{_short_hash(code)}{_SUFFIX}"
        return store, Path(store.locator.get_cache_path(), name)


def _short_hash(*values: Any) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:20]


def _write(file: Path, content: bytes) -> None:
    partial = file.with_name(f"partial.{uuid.uuid4().hex}{_SUFFIX}")
    try:
        partial.write_bytes(content)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _prune(new: Path) -> None:
    """Remove the other versions of this variant, and the files that nobody has used for long."""
    variant = new.name.rsplit(".", 2)[0]
    for file in new.parent.glob(f"*{_SUFFIX}"):
        with suppress(OSError):  # Another process may be pruning too.
            replaced = file != new and file.name.startswith(variant)
            if replaced or time.time() - file.stat().st_mtime > _KEEP_UNUSED_SECONDS:
                file.unlink()
