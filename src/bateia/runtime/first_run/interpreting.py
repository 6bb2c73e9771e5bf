"""Kernels run as plain Python, to the last bit of the answer that their machine code gives.

Where Python could give another answer, or takes too long, it gives up and leaves the arguments as
they were. So it may use only what is listed here, and an integer that overflows stops it, because
Numba would have widened that integer.
"""

import ctypes
import dis
import math
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

# Judgements: with more cells, or a longer loop, Python would only use up its time.
MOST_CELLS = 10_000
_LONGEST_LOOP = 100_000

_EXACT_NUMPY = (
    "arange argmax argmin bool_ concatenate empty empty_like float64 full inf int8 int16 int32 "
    "int64 isfinite isnan nan ones sqrt uint8 uint16 uint32 uint64 zeros zeros_like"
)
_EXACT_MATH = "ceil exp floor inf isfinite isnan log log1p nan pi sqrt"
_EXACT_LANES = "absolute any_at_most any_less bits_at_most fill load prefetch sqrt store where_less"
_EXACT_MODULES = "bateia.runtime.bits", "bateia.runtime.objects"
# NumPy adds in pairs, and its squares are not always products.
_INEXACT_METHODS = {"dot", "mean", "std", "sum", "var"}
_INEXACT_OPERATORS = {"**", "**=", "@", "@="}

_running = threading.local()


class NotInterpretedError(Exception):
    """The call needs machine code. It has changed nothing."""


def interpret(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    """Run a kernel's function for at most about `seconds` of this thread's time."""
    arrays = {id(array): array for array in _arrays_in(arguments)}
    if not _suitable(list(arrays.values())):
        raise NotInterpretedError
    before = {key: array.copy() for key, array in arrays.items() if array.flags.writeable}
    copies = {key: array.copy() for key, array in before.items()}
    _running.deadline, _running.steps = time.thread_time() + seconds, 0
    try:
        with np.errstate(all="raise", under="ignore"):
            result = _in_python(function)(*_mapped(arguments, lambda one: copies.get(id(one), one)))
    except Exception as error:
        raise NotInterpretedError from error
    if any(np.may_share_memory(a, b) for a in _arrays_in(result) for b in copies.values()):
        raise NotInterpretedError
    for key, copy in copies.items():
        # Other threads may be filling other cells of the same array.
        bits = f"u{copy.itemsize}"
        np.copyto(arrays[key], copy, where=copy.view(bits) != before[key].view(bits))
    return _as_numba_returns(result)


def interpret_loosely(function: Callable[..., Any], *arguments: Any) -> Any:
    """Run any kernel's function, for an answer that may differ in its last bits."""
    with np.errstate(all="ignore"):
        return _as_numba_returns(_loosely_in_python(function)(*arguments))


def _as_numba_returns(result: Any) -> Any:
    return _mapped(result, lambda one: one.item() if isinstance(one, np.generic) else one)


def _suitable(arrays: list[np.ndarray]) -> bool:
    """Whether the arrays are small, can be copied apart, and hold no single-precision numbers."""
    return (
        sum(array.size for array in arrays) <= MOST_CELLS
        and all(array.dtype.kind in "biu" or array.dtype == np.float64 for array in arrays)
        and not any(
            (a.flags.writeable or b.flags.writeable) and np.may_share_memory(a, b)
            for a, b in combinations(arrays, 2)
        )
    )


def _arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from _arrays_in(part)


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Change a value, or each value inside a tuple."""
    if not isinstance(value, tuple):
        return change(value)
    return getattr(value, "_make", tuple)(_mapped(part, change) for part in value)


@cache
def _in_python(function: FunctionType) -> Callable[..., Any]:
    """Copy a function, with each global that it names replaced by its exact counterpart."""
    code, known = function.__code__, function.__globals__
    operators = {one.argrepr for one in dis.get_instructions(code) if one.opname == "BINARY_OP"}
    if operators & _INEXACT_OPERATORS or _INEXACT_METHODS.intersection(code.co_names):
        return _give_up
    names = {name: _counterpart(known[name]) for name in code.co_names if name in known}
    return _with_globals(function, names | {"range": _timed_range})


@cache
def _loosely_in_python(function: FunctionType) -> Callable[..., Any]:
    known = function.__globals__
    callees = [name for name in function.__code__.co_names if hasattr(known.get(name), "py_func")]
    in_python = {name: _loosely_in_python(known[name].py_func) for name in callees}
    return _with_globals(function, known | in_python)


def _with_globals(function: FunctionType, names: dict[str, Any]) -> FunctionType:
    return FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)


def _counterpart(value: Any) -> Any:
    if hasattr(value, "py_func"):
        return _in_python(value.py_func)
    if isinstance(value, ModuleType):
        return _exact_part(value)
    if isinstance(value, FunctionType):
        return _instruction(value)
    # Hashes overflow on purpose. Unlike a scalar, an array does so in silence.
    return np.array(value) if isinstance(value, np.uint64) else value


def _instruction(function: FunctionType) -> Callable[..., Any]:
    if function.__module__ == "bateia.runtime.lanes":
        if function.__name__ == "multiply_add":
            return _multiply_add_counts
        return function if function.__name__ in _EXACT_LANES.split() else _give_up
    return function if function.__module__ in _EXACT_MODULES else _give_up


def _multiply_add_counts(left: Any, right: Any, addend: Any) -> Any:
    """Multiply and add whole numbers only. Their product is exact, so fusing changes nothing."""
    product = left * right
    if (left % 1).any() or (right % 1).any() or abs(product).max() >= 2**53:
        raise NotInterpretedError
    return product + addend


@cache
def _exact_part(module: ModuleType) -> SimpleNamespace:
    """Keep of a module what Python and machine code compute alike."""
    if module is np:
        # Machine code calls the C library, as `math` does. NumPy has logarithms of its own.
        exact = {name: getattr(np, name) for name in _EXACT_NUMPY.split()}
        return SimpleNamespace(**exact, log=math.log, exp=math.exp)
    if module is math:
        exact = {name: getattr(math, name) for name in _EXACT_MATH.split()}
        return SimpleNamespace(**exact, lgamma=lambda value: _c_lgamma()(value))
    plain = {name: one for name, one in vars(module).items() if not isinstance(one, ModuleType)}
    return SimpleNamespace(**{name: _counterpart(one) for name, one in plain.items()})


@cache
def _c_lgamma() -> Callable[[float], float]:
    """Find the C library's `lgamma`, which rounds differently from Python's."""
    return ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(("lgamma", ctypes.CDLL(None)))


def _timed_range(*bounds: Any) -> range:
    """Start a loop, unless time is up. A few baskets can hold a vast number of itemsets."""
    steps = range(*bounds)
    _running.steps += len(steps) + 1
    if _running.steps > 1000:
        _running.steps = 0
        if len(steps) > _LONGEST_LOOP or time.thread_time() > _running.deadline:
            raise NotInterpretedError
    return steps


def _give_up(*_: Any) -> Any:
    raise NotInterpretedError
