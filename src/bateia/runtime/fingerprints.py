"""The keys of the kernel cache: digests of everything that goes into a kernel's machine code.

Numba freezes each callee and constant into its caller, wherever they were defined. So a kernel's
key is made from its bytecode and from the values that its names have in this process, followed
through every callee. Comments, line numbers and the words of docstrings are no part of it.
"""

import dis
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

# These tell Numba how to compile, in ways that no kernel's names show. They count as whole files.
COMPILER_MODULES = (
    "bateia.runtime.jit",
    "bateia.runtime.lanes",
    "bateia.runtime.bits",
    "bateia.runtime.objects",
)

# Each function's description when it was first met, or None once it has been seen to change.
_first_met: dict[Any, str | None] = {}


def toolchain_fingerprint() -> str:
    """Digest what all kernels depend on: versions, Numba's settings and `COMPILER_MODULES`."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    settings = [getattr(numba.config, name, None) for name in ("BOUNDSCHECK", "OPT")]
    files = [Path(__file__).with_stem(name.rpartition(".")[2]) for name in COMPILER_MODULES]
    return _digest(versions, settings, [file.read_bytes() for file in files])


def kernel_fingerprint(function: Callable[..., Any], signature: Any, processor: Any) -> str:
    """Digest a kernel for one signature and processor, with all that it reaches.

    Raises ValueError where the digest could miss a change. Such a kernel is not cached.
    """
    reached: list[Any] = [function]
    parts = [processor, _describe(signature, [], reached)]
    for one in reached:  # which grows as callees are met
        description = _describe_function(one, reached)
        if _first_met.setdefault(one, description) != description:
            # Numba may hold code in memory for either version, and would link it into callers.
            _first_met[one] = None
            raise ValueError(f"{one} has changed in this process")
        parts.append(description)
    return _digest(*parts)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _describe_function(function: FunctionType, reached: list[Any]) -> str:
    """Digest one function's code and the values it uses, and add its callees to `reached`."""
    names: list[str] = []
    code = _describe_code(function.__code__, names)
    cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
    defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
    values = _describe((_named(function.__globals__, names), cells, defaults), names, reached)
    return _digest(function.__module__, function.__qualname__, code, values)


def _describe_code(code: CodeType, names: list[str]) -> object:
    """Describe bytecode, and add the globals and attributes that it mentions to `names`."""
    names += code.co_names
    # The first constant is the docstring, unless an instruction loads it.
    loads_first = any(bytes([opcode, 0]) in code.co_code for opcode in dis.hasconst)
    constants = [
        _describe_code(one, names) if isinstance(one, CodeType) else one
        for one in code.co_consts[0 if loads_first else 1 :]
    ]
    arguments = code.co_varnames, code.co_argcount, code.co_kwonlyargcount, code.co_flags
    return code.co_code, code.co_exceptiontable, code.co_names, arguments, constants


def _named(namespace: dict[str, Any], names: list[str]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, namespace[name]) for name in names if name in namespace)


def _describe(value: Any, names: list[str], reached: list[Any]) -> object:
    """Describe a value that a kernel uses. A callee is named, and added to `reached`."""

    def each(*parts: Any) -> list[object]:
        return [_describe(part, names, reached) for part in parts]

    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.shape, value.strides, value.tobytes()
    if isinstance(value, int | float | str | None):
        return value
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), each(*value)
    if isinstance(value, type) and issubclass(value, tuple):
        record: Any = value
        return record, each(record._fields, *record._field_defaults.items())
    if isinstance(value, numba.types.Type):
        # The name of a named tuple's type leaves out its fields, whose order is compiled in.
        inner = ("instance_class", "types", "dtype", "dispatcher")
        return str(value), each(*(getattr(value, name, None) for name in inner))
    if isinstance(value, ModuleType):
        library = value.__name__ in ("math", "numpy")
        return value.__name__, None if library else each(*_named(vars(value), names))
    if isinstance(value, FunctionType) and value.__module__ in COMPILER_MODULES:
        return value.__module__, value.__qualname__
    if numba.extending.is_jitted(value):
        if value.py_func not in reached:
            reached.append(value.py_func)
        return value.__module__, value.__qualname__, value.targetoptions
    raise ValueError(f"a kernel that mentions {value!r} cannot be cached")
