"""Explicit SIMD for kernels: a value of `LANES` doubles that lives in vector registers.

LLVM splits it into whatever registers the processor has, which gives a hot loop several
independent sums and no stores. Each operation is defined twice: by its NumPy body, which runs
under NUMBA_DISABLE_JIT=1, and by the instructions in its decorator. Arithmetic works too,
and a scalar operand stands for that value in every lane.

Lanes that come from float32 hold singles, which take half the registers. The operands of one
operation, scalars included, must all have the same precision.
"""

import functools
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from bateia.runtime.arrays import Floats, Ints, Singles
from bateia.runtime.jit import Function

# A judgement: four AVX-512 registers or eight AVX2 ones keep several sums under way at once.
LANES = 32
Lanes = NDArray[Any]
# The columns that `tile_gaps` takes at once: a cache line of doubles.
STRIP = 8

_INDEX = ir.IntType(32)


def has_avx512() -> bool:
    """Ask as Numba does: its own setting, if there is one, goes before the host."""
    features = getattr(config, "CPU_FEATURES", None)
    if features is None:
        with suppress(RuntimeError):
            features = binding.get_host_cpu_features().flatten()
    return "+avx512f" in (features or "").split(",")


class _LanesType(types.Type):
    """Numba's type for a value of `LANES` doubles, or singles."""


_lanes, _singles = _LanesType("Lanes"), _LanesType("SingleLanes")
_VECTORS = {
    _lanes: ir.VectorType(ir.DoubleType(), LANES),
    _singles: ir.VectorType(ir.FloatType(), LANES),
}
register_model(_LanesType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTORS[kind])
)


def _in_precision_of(first: Any, result: Any) -> Any:
    """Give the type of a result, which is in single precision if the first operand is."""
    if getattr(first, "dtype", first) not in (_singles, types.float32):
        return result
    return {_lanes: _singles, types.float64: types.float32}.get(result, result)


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
        typer = functools.wraps(function)(lambda first=None, *_: _in_precision_of(first, result))
        type_callable(function)(lambda _: typer)
        lower_builtin(function, types.VarArg(types.Any))(_lowered(emit))
        return function

    return register


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """Emit a vector of the given lanes of another."""
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(lanes))(lanes))


def _address(builder: Any, data: Any, row: Any) -> Any:
    return cells_at(builder, data, builder.mul(row, row.type(LANES)), LANES)


def cells_at(builder: Any, data: Any, offset: Any, count: int) -> Any:
    """Emit a pointer to `count` cells from `offset` on, as one vector."""
    vector = ir.VectorType(data.type.pointee, count)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def call_intrinsic(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Call one of LLVM's own functions, declaring it on its first use in a module."""
    if name not in builder.module.globals:
        signature = ir.FunctionType(result, [operand.type for operand in operands])
        ir.Function(builder.module, signature, name)
    return builder.call(builder.module.globals[name], operands)


def _intrinsic(name: str) -> Callable[..., Any]:
    """Make an emitter that applies LLVM's function `name` to every lane."""

    def emit(builder: Any, *operands: Any) -> Any:
        vector = operands[0].type
        full_name = f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}"
        return call_intrinsic(builder, full_name, vector, *operands)

    return emit


def _prefetch(builder: Any, data: Any, offset: Any) -> None:
    address = builder.gep(data, [offset])
    for_reading, into_second_level, as_data = _INDEX(0), _INDEX(2), _INDEX(1)
    call_intrinsic(
        builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, into_second_level, as_data
    )


def _select_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _smaller(builder: Any, left: Any, right: Any) -> Any:
    return _select_less(builder, left, right, left, right)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return _select_less(builder, right, left, left, right)


def _lane_bits(builder: Any, comparison: str, left: Any, right: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered(comparison, left, right), ir.IntType(LANES))


def _bits_at_most(builder: Any, left: Any, right: Any) -> Any:
    return builder.zext(_lane_bits(builder, "<=", left, right), ir.IntType(64))


def _narrowed(builder: Any, vector: Any) -> Any:
    return builder.fptrunc(vector, ir.VectorType(ir.FloatType(), vector.type.count))


def _tile_gaps(
    builder: Any, tile: Any, column: Any, count: Any, rows: Any, starts: Any, point: Any
) -> None:
    steps = ir.VectorType(count.type, STRIP)(list(range(STRIP)))
    wanted = builder.icmp_signed("<", steps, repeated(builder, count, STRIP))

    def strip(data: Any, start: Any) -> Any:
        cells = cells_at(builder, data, builder.add(start, column), STRIP)
        vector, name = ir.VectorType(ir.DoubleType(), STRIP), f"llvm.masked.load.v{STRIP}f64.p0"
        return call_intrinsic(builder, name, vector, cells, _INDEX(8), wanted, vector(None))

    def shuffled(vectors: list[Any], picks: range) -> list[Any]:
        mask = ir.VectorType(_INDEX, len(picks))(list(picks))
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        return [builder.shuffle_vector(*pair, mask) for pair in pairs]

    base, width = strip(point, column.type(0)), 2 * STRIP
    for first in range(0, LANES, width):
        at = [builder.load(builder.gep(starts, [_INDEX(first + lane)])) for lane in range(width)]
        gaps = [_narrowed(builder, builder.fsub(strip(rows, start), base)) for start in at]
        vectors = shuffled(gaps, range(width))
        # Parting even cells from odd ones, once for each bit of a column's number, transposes.
        for _ in range(STRIP.bit_length() - 1):
            evens, odds = (shuffled(vectors, range(odd, 2 * width, 2)) for odd in (0, 1))
            vectors = evens + odds
        corner = builder.mul(column, column.type(LANES))
        for step, vector in enumerate(vectors):
            offset = builder.add(corner, column.type(step * LANES + first))
            builder.store(vector, cells_at(builder, tile, offset, width), align=4)


def _in_any_lane(comparison: str) -> Callable[..., Any]:
    """Make an emitter that tells whether a comparison holds in any lane."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        bits = _lane_bits(builder, comparison, left, right)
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
    type_callable(symbol)(lambda _: lambda left, right: left if left in _VECTORS else None)
    for left, scalar in ((_lanes, types.float64), (_singles, types.float32)):
        for right in (left, scalar):
            lower_builtin(symbol, left, right)(_lowered(emit))


_register_operator(operator.add, ir.IRBuilder.fadd)
_register_operator(operator.sub, ir.IRBuilder.fsub)
_register_operator(operator.mul, ir.IRBuilder.fmul)
_register_operator(operator.truediv, ir.IRBuilder.fdiv)


def _cells(row: int) -> np.ndarray:
    """List the positions of a row's cells. Unlike a slice, they are an error past the end."""
    return int(row) * LANES + np.arange(LANES)


@compiled_as(lambda builder, value: value)
def fill(value: float | np.float32) -> Lanes:
    return np.full(LANES, value)


@compiled_as(lambda builder, data, row: builder.load(_address(builder, data, row), align=4))
def load(tile: Floats | Singles, row: int) -> Lanes:
    """Read row `row` of a row-major array, whose cells are taken `LANES` to a row."""
    return np.array(tile.flat[_cells(row)])


@compiled_as(
    lambda builder, data, row, value: builder.store(value, _address(builder, data, row), align=4),
    types.none,
)
def store(tile: Floats | Singles, row: int, value: Lanes) -> None:
    tile.flat[_cells(row)] = value


@compiled_as(_intrinsic("fmuladd"))
def multiply_add(left: Lanes, right: Lanes, addend: Lanes) -> Lanes:
    return np.asarray(left * right + addend)


@compiled_as(_intrinsic("sqrt"))
def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


@compiled_as(_intrinsic("fabs"))
def absolute(value: Lanes) -> Lanes:
    return np.abs(value)


@compiled_as(_select_less)
def where_less(
    left: Lanes, right: Lanes, then: Lanes | float | np.float32, otherwise: Lanes
) -> Lanes:
    """Take `then` in the lanes where `left < right`, and `otherwise` in the rest."""
    return np.where(left < right, then, otherwise)


@compiled_as(_smaller)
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


@compiled_as(folded(_smaller), types.float64)
def smallest(value: Lanes) -> float:
    return float(value.min())


@compiled_as(_in_any_lane("<"), types.boolean)
def any_less(left: Lanes, right: Lanes) -> bool:
    return bool((left < right).any())


@compiled_as(_in_any_lane("<="), types.boolean)
def any_at_most(left: Lanes, right: Lanes) -> bool:
    return bool((left <= right).any())


@compiled_as(_bits_at_most, types.uint64)
def bits_at_most(left: Lanes, right: Lanes) -> np.uint64:
    """Make a word whose bit i tells whether `left <= right` in lane i."""
    return np.uint64((1 << np.flatnonzero(left <= right)).sum())


@compiled_as(_narrowed, _singles)
def to_singles(value: Lanes) -> Lanes:
    return value.astype(np.float32)


@compiled_as(_tile_gaps, types.none)
def tile_gaps(
    tile: Singles, column: int, count: int, rows: Floats, starts: Ints, point: Floats
) -> None:
    """Fill `STRIP` rows of a tile, from `column` on, with the gaps from a point to `LANES` rows.

    Past the first `count` columns they are 0. `starts` counts the cells before each of the rows.
    """
    columns = column + np.arange(min(count, STRIP))
    tile[column + np.arange(STRIP)] = 0
    tile[columns] = (rows.flat[starts[:, None] + columns] - point[columns]).T


@compiled_as(_prefetch, types.none)
def prefetch(values: np.ndarray, offset: int) -> None:
    """Start to bring `values.flat[offset]` into the cache."""
