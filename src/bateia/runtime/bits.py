"""Counting bits and copying short runs, many cells an instruction and with no branch.

As in `lanes`, each operation is defined by its body and by the instructions in its decorator.
Offsets count the cells of a row-major array, and nothing checks them.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from bateia.runtime.arrays import Codes, Index, Words
from bateia.runtime.lanes import (
    LANES,
    Lanes,
    call_intrinsic,
    cells_at,
    compiled_as,
    folded,
    repeated,
)

# The cells that `intersect_line` and `copy_back` take at once: 64 bytes, which is a cache line.
LINE = 8
RUN = 16

_FLAG = ir.IntType(1)


def _load(builder: Any, data: Any, offset: Any, count: int) -> Any:
    return builder.load(cells_at(builder, data, offset, count), align=4)


def _store(builder: Any, data: Any, offset: Any, vector: Any) -> None:
    builder.store(vector, cells_at(builder, data, offset, vector.type.count), align=4)


def _ones(builder: Any, words: Any) -> Any:
    return call_intrinsic(builder, f"llvm.ctpop.v{words.type.count}i64", words.type, words)


def _intersect_line(
    builder: Any, bits: Any, left: Any, right: Any, result: Any, shifts: Any, at: Any
) -> Any:
    both = builder.and_(_load(builder, bits, left, LINE), _load(builder, bits, right, LINE))
    _store(builder, bits, result, both)
    weights = builder.shl(_ones(builder, both), _load(builder, shifts, at, LINE))
    return folded(ir.IRBuilder.add)(builder, weights)


def _shared_ones(builder: Any, bits: Any, offset: Any, word: Any) -> Any:
    both = builder.and_(_load(builder, bits, offset, LANES), repeated(builder, word, LANES))
    return builder.sitofp(_ones(builder, both), ir.VectorType(ir.DoubleType(), LANES))


def _copy_back(builder: Any, source: Any, end: Any, target: Any, top: Any, mark: Any) -> Any:
    run = _load(builder, source, builder.sub(end, end.type(RUN)), RUN)
    _store(builder, target, builder.sub(top, top.type(RUN)), run)
    marks = builder.icmp_signed("==", run, repeated(builder, mark, RUN))
    after = builder.ctlz(builder.bitcast(marks, ir.IntType(RUN)), _FLAG(0))
    return builder.zext(after, ir.IntType(64))


@compiled_as(lambda builder, word: builder.ctpop(word), types.uint64)
def count_ones(word: np.uint64) -> np.uint64:
    return np.uint64(int(word).bit_count())


@compiled_as(lambda builder, word: builder.cttz(word, _FLAG(1)), types.uint64)
def trailing_zeros(word: np.uint64) -> np.uint64:
    """Find the position of the lowest one in a word that is not zero."""
    return np.uint64((int(word) & -int(word)).bit_length() - 1)


@compiled_as(_intersect_line, types.int64)
def intersect_line(
    bits: Words, left: Index, right: Index, result: Index, shifts: Words, at: Index
) -> int:
    """Store what two lines of words share, and count it. A one in word w counts
    `1 << shifts[at + w]` times."""
    both = bits.flat[left : left + LINE] & bits.flat[right : right + LINE]
    bits.flat[result : result + LINE] = both
    return int((np.bitwise_count(both) << shifts[at : at + LINE]).sum())


@compiled_as(_shared_ones)
def shared_ones(bits: Words, offset: Index, word: np.uint64) -> Lanes:
    """Count the ones that each of `LANES` words shares with `word`."""
    return np.array(np.bitwise_count(bits.flat[offset : offset + LANES] & word), np.float64)


@compiled_as(_copy_back, types.int64)
def copy_back(source: Codes, end: Index, target: Codes, top: Index, mark: np.int32) -> int:
    """Copy the run that ends at `end` so that it ends at `top`. Return how many of its cells
    follow its last `mark`: all of them, if it has none."""
    run = target[top - RUN : top] = source[end - RUN : end]
    return [*run[::-1], mark].index(mark)
