"""Explicit SIMD for kernels: a value of `LANES` doubles that lives in vector registers.

LLVM splits it into whatever registers the processor has, which gives a hot loop several
independent sums and no stores. Each operation is defined twice: by its NumPy body, which runs
under NUMBA_DISABLE_JIT=1, and by the instructions in its decorator. Arithmetic works too,
and a scalar operand stands for that value in every lane.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from bateia.runtime.arrays import Floats
from bateia.runtime.jit import Function

# A judgement: four AVX-512 registers or eight AVX2 ones keep several sums under way at once.
LANES = 32
Lanes = Floats

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    """Numba's type for a value of `LANES` doubles."""


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operand(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Turn an array into its data pointer, and a float into that value in every lane."""
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    if isinstance(kind, types.Float):
        return repeated(builder, value, LANES)
    return value


def repeated(builder: Any, value: Any, count: int) -> Any:
    """Emit a vector of `count` copies of a scalar."""
    vector = ir.VectorType(value.type, count)(ir.Undefined)
    return _pick(builder, builder.insert_element(vector, value, _INDEX(0)), [0] * count)


def _lowered(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Adapt `emit(builder, *operands)` to the form in which Numba asks for instructions."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(signature.args, arguments, strict=True)
        result = emit(builder, *(_operand(context, builder, *pair) for pair in pairs))
        return context.get_dummy_value() if signature.return_type is types.none else result

    return lower


def compiled_as(emit: Callable[..., Any], result: Any = _lanes) -> Callable[[Function], Function]:
    """Make kernels replace a call to the decorated function with the instructions of `emit`."""

    def register(function: Function) -> Function:
        type_callable(function)(lambda _: functools.wraps(function)(lambda *_: result))
        lower_builtin(function, types.VarArg(types.Any))(_lowered(emit))
        return function

    return register


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """Emit a vector of the given lanes of another."""
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(lanes))(lanes))


def _address(builder: Any, data: Any, row: Any) -> Any:
    return builder.bitcast(
        builder.gep(data, [builder.mul(row, row.type(LANES))]), _VECTOR.as_pointer()
    )


def call_intrinsic(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Call one of LLVM's own functions, declaring it on its first use in a module."""
    if name not in builder.module.globals:
        signature = ir.FunctionType(result, [operand.type for operand in operands])
        ir.Function(builder.module, signature, name)
    return builder.call(builder.module.globals[name], operands)


def _intrinsic(name: str) -> Callable[..., Any]:
    """Make an emitter that applies LLVM's function `name` to every lane."""

    def emit(builder: Any, *operands: Any) -> Any:
        return call_intrinsic(builder, f"llvm.{name}.v{LANES}f64", _VECTOR, *operands)

    return emit


def _prefetch(builder: Any, data: Any, offset: Any) -> None:
    address = builder.gep(data, [offset])
    for_reading, into_second_level, as_data = _INDEX(0), _INDEX(2), _INDEX(1)
    call_intrinsic(
        builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, into_second_level, as_data
    )


def _select_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return _select_less(builder, right, left, left, right)


def _in_any_lane(comparison: str) -> Callable[..., Any]:
    """Make an emitter that tells whether a comparison holds in any lane."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(comparison, left, right), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return emit


def folded(combine: Callable[..., Any]) -> Callable[..., Any]:
    """Make an emitter that reduces a vector to a scalar, by combining its halves repeatedly."""

    def emit(builder: Any, vector: Any) -> Any:
        while half := vector.type.count // 2:
            low = _pick(builder, vector, list(range(half)))
            vector = combine(builder, low, _pick(builder, vector, list(range(half, 2 * half))))
        return builder.extract_element(vector, _INDEX(0))

    return emit


def _register_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda left, right: _lanes if left == _lanes else None)
    for right in (_lanes, types.float64):
        lower_builtin(symbol, _lanes, right)(_lowered(emit))


_register_operator(operator.add, ir.IRBuilder.fadd)
_register_operator(operator.sub, ir.IRBuilder.fsub)
_register_operator(operator.mul, ir.IRBuilder.fmul)
_register_operator(operator.truediv, ir.IRBuilder.fdiv)


def _cells(row: int) -> np.ndarray:
    """List the positions of a row's cells. Unlike a slice, they are an error past the end."""
    return int(row) * LANES + np.arange(LANES)


@compiled_as(lambda builder, value: value)
def fill(value: float) -> Lanes:
    return np.full(LANES, value)


@compiled_as(lambda builder, data, row: builder.load(_address(builder, data, row), align=8))
def load(tile: Floats, row: int) -> Lanes:
    """Read row `row` of a row-major array, whose cells are taken `LANES` to a row."""
    return np.array(tile.flat[_cells(row)])


@compiled_as(
    lambda builder, data, row, value: builder.store(value, _address(builder, data, row), align=8),
    types.none,
)
def store(tile: Floats, row: int, value: Lanes) -> None:
    tile.flat[_cells(row)] = value


@compiled_as(_intrinsic("fmuladd"))
def multiply_add(left: Lanes, right: Lanes, addend: Lanes) -> Lanes:
    return left * right + addend


@compiled_as(_intrinsic("sqrt"))
def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


@compiled_as(_intrinsic("fabs"))
def absolute(value: Lanes) -> Lanes:
    return np.abs(value)


@compiled_as(_select_less)
def where_less(left: Lanes, right: Lanes, then: Lanes | float, otherwise: Lanes) -> Lanes:
    """Take `then` in the lanes where `left < right`, and `otherwise` in the rest."""
    return np.where(left < right, then, otherwise)


@compiled_as(lambda builder, left, right: _select_less(builder, left, right, left, right))
def minimum(left: Lanes, right: Lanes) -> Lanes:
    return np.minimum(left, right)


@compiled_as(_larger)
def maximum(left: Lanes, right: Lanes) -> Lanes:
    return np.maximum(left, right)


@compiled_as(folded(ir.IRBuilder.fadd), types.float64)
def total(value: Lanes) -> float:
    return float(value.sum())


@compiled_as(folded(_larger), types.float64)
def largest(value: Lanes) -> float:
    return float(value.max())


@compiled_as(_in_any_lane("<"), types.boolean)
def any_less(left: Lanes, right: Lanes) -> bool:
    return bool((left < right).any())


@compiled_as(_in_any_lane("<="), types.boolean)
def any_at_most(left: Lanes, right: Lanes) -> bool:
    return bool((left <= right).any())


@compiled_as(_prefetch, types.none)
def prefetch(values: np.ndarray, offset: int) -> None:
    """Start to bring `values.flat[offset]` into the cache."""
