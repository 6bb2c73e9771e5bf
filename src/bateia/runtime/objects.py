"""Reading Python's own lists and integers from a kernel, through CPython's stable C interface.

An object is passed as its address, which is its `id`. Nothing checks these, so a kernel must hold
the interpreter's lock, and know an object's exact type before it reads it. No Python code can
run then, so nothing changes or is freed meanwhile. As in `lanes`, each operation is defined by its
body and by the instructions in its decorator.
"""

import ctypes
import sys
import sysconfig
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from bateia.runtime.arrays import Codes, Index
from bateia.runtime.lanes import call_intrinsic, compiled_as

_WORD, _INT = ir.IntType(64), ir.IntType(32)
_OBJECT = ir.IntType(8).as_pointer()
# Every object's header ends with the address of its type.
_TYPE_OFFSET = object.__basicsize__ - 8


def are_readable() -> bool:
    """Tell whether this is a 64-bit CPython with a global lock, as these operations need."""
    has_lock = not sysconfig.get_config_var("Py_GIL_DISABLED")
    return sys.implementation.name == "cpython" and sys.maxsize > 2**32 and has_lock


def _at(address: Index) -> Any:
    return ctypes.cast(int(address), ctypes.py_object).value


def _calling(name: str, result: Any) -> Callable[..., Any]:
    """Make an emitter that calls CPython's function `name` on an object and any other operands."""

    def emit(builder: Any, address: Any, *rest: Any) -> Any:
        value = call_intrinsic(builder, name, result, builder.inttoptr(address, _OBJECT), *rest)
        return builder.ptrtoint(value, _WORD) if result is _OBJECT else value

    return emit


def _lock(builder: Any) -> Any:
    return call_intrinsic(builder, "PyGILState_Ensure", _INT)


def _unlock(builder: Any, state: Any) -> None:
    call_intrinsic(builder, "PyGILState_Release", ir.VoidType(), state)


def _type_of(builder: Any, address: Any) -> Any:
    field = builder.add(address, _WORD(_TYPE_OFFSET))
    return builder.load(builder.inttoptr(field, _WORD.as_pointer()))


@compiled_as(_lock, types.int32)
def lock() -> int:
    """Take the interpreter's lock, and give what `unlock` needs. Plain Python has it already."""
    return 0


@compiled_as(_unlock, types.none)
def unlock(state: int) -> None:
    """Put the interpreter's lock back as it was."""


@compiled_as(_type_of, types.int64)
def type_of(address: Index) -> int:
    return id(type(_at(address)))


@compiled_as(_calling("PyList_Size", _WORD), types.int64)
def list_size(address: Index) -> int:
    return len(_at(address))


@compiled_as(_calling("PyList_GetItem", _OBJECT), types.int64)
def list_item(address: Index, position: Index) -> int:
    return id(_at(address)[position])


@compiled_as(_calling("PyLong_AsLongLongAndOverflow", _WORD), types.int64)
def integer_value(address: Index, scratch: Codes) -> int:
    """Read an integer, or give -1 if it does not fit 64 bits. `scratch[0]` is overwritten."""
    value: int = _at(address)
    return value if -(2**63) <= value < 2**63 else -1
