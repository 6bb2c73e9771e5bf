"""Compilation of kernels, with a disk cache that is never stale and never required.

Numba's private names are only used where a failure is caught, so that a Numba without them
compiles more often, or makes slower code, and gives the same answers.
"""

import os
import pickle
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from platformdirs import user_cache_path

from bateia.runtime import progress
from bateia.runtime.fingerprints import kernel_fingerprint, toolchain_fingerprint
from bateia.runtime.first_run import second_compiler
from bateia.runtime.first_run.calls import FirstCalls

Function = TypeVar("Function", bound=Callable[..., Any])


def _supported(**options: bool) -> dict[str, bool]:
    """Keep those of the options that this Numba has. They affect speed alone."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


_OPTIONS = {"nogil": True, "error_model": "numpy", **_supported(no_cfunc_wrapper=True)}
_PART_OPTIONS = _OPTIONS | _supported(forceinline=True, no_cpython_wrapper=True, _nrt=False)
_TOOLCHAIN = toolchain_fingerprint()


def kernel(function: Function) -> Function:
    """Compile a serial function that Python calls, once that pays. It releases the GIL."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    if compiled is function:
        # NUMBA_DISABLE_JIT is set. Hashes overflow on purpose, and machine code does not warn.
        return np.errstate(all="ignore")(function)
    cache = compiled._cache = _DiskCache(function)
    with suppress(AttributeError):
        # Numba asks this method for a function whenever it has no code for a call's types.
        path = partial(cache.path, context=compiled.targetctx)
        compiled._compile_for_args = FirstCalls(compiled, compiled._compile_for_args, path)
    return cast(Function, compiled)


def kernel_part(function: Function) -> Function:
    """Compile a function that only kernels call, into each caller. It may not allocate.

    Without reference counting, passing arrays to it in a hot loop costs nothing.
    """
    return cast(Function, numba.njit(**_PART_OPTIONS)(function))


class _DiskCache:
    """Keeps a file for each version of a kernel, signature and processor.

    Any failure just means compiling again. Files are compressed for the sake of zlib's
    checksum: damaged machine code must not run.
    """

    # Numba reads this for a kernel's `stats`.
    cache_path = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._paths: dict[Any, Path | None] = {}

    def path(self, signature: Any, context: Any) -> Path | None:
        """Give the file for a signature, as first worked out, or None if there can be none."""
        if signature not in self._paths:
            try:
                self._paths[signature] = self._path(signature, context.codegen())
            except Exception:
                self._paths[signature] = None
        return self._paths[signature]

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        key = kernel_fingerprint(function, signature, codegen.magic_tuple())
        root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("bateia", appauthor=False)
        return Path(root, _TOOLCHAIN, f"{function.__module__}.{function.__name__}.{key}")

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        announced = False
        with suppress(Exception):
            from numba.core.compiler import CompileResult
            from numba.core.runtime import rtsys

            # Loading needs only Numba's allocator. Its own cache sets up the whole compiler first.
            rtsys.initialize(target_context)
            path = self._path(sig, target_context.codegen())
            if not path.exists():
                progress.announce_compiling()
                announced = True
                second_compiler.claim_or_wait(path)
            stored = path.read_bytes()
            return CompileResult._rebuild(target_context, *pickle.loads(zlib.decompress(stored)))
        if not announced:
            progress.announce_compiling()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(Exception):
            from numba.core import serialize

            # After an upgrade under a running program, the code may be of either version.
            if toolchain_fingerprint() != _TOOLCHAIN:
                return
            path = self._path(sig, cres.codegen)
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(uuid.uuid4().hex)
            draft.write_bytes(zlib.compress(serialize.dumps(cres._reduce()), 1))
            draft.replace(path)
