"""The hand-written machine instructions give what NumPy and Python give."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from bateia.runtime import bits, jit, lanes
from bateia.runtime.bits import LINE, RUN, count_ones, trailing_zeros
from bateia.runtime.lanes import LANES


def lane_operations(tile, scalar, out):
    lanes.prefetch(tile, LANES)
    a, b, c = lanes.load(tile, 0), lanes.load(tile, 1), lanes.load(tile, 2)
    lanes.store(out, 0, a + b)
    lanes.store(out, 1, a - b)
    lanes.store(out, 2, a * b)
    lanes.store(out, 3, (a + scalar) * scalar - scalar)
    lanes.store(out, 4, lanes.fill(scalar))
    lanes.store(out, 5, lanes.sqrt(lanes.absolute(a)))
    lanes.store(out, 6, lanes.minimum(a, b))
    lanes.store(out, 7, lanes.maximum(a, b))
    lanes.store(out, 8, lanes.where_less(a, b, c, a))
    lanes.store(out, 9, lanes.where_less(a, b, scalar, c))
    lanes.store(out, 10, lanes.multiply_add(a, b, c))
    return lanes.total(a), lanes.largest(a), lanes.smallest(a), lanes.bits_at_most(a, b)


def single_operations(rows, starts, points, tile, out):
    lanes.tile_gaps(tile, 1, lanes.STRIP - 1, rows, starts, points[1])
    a, b = lanes.load(tile, 1), lanes.load(tile, 2)
    lanes.store(out, 0, lanes.multiply_add(a, lanes.fill(np.float32(2)), b) - np.float32(1))
    lanes.store(out, 1, lanes.to_singles(lanes.load(rows, 0)))
    return lanes.smallest(a)


def bit_operations(word):
    return count_ones(word), trailing_zeros(word)


def line_operations(words, shifts, word, out):
    lanes.store(out, 0, bits.shared_ones(words, 1, word))
    return bits.intersect_line(words, 1, 1 + LINE, 1 + 2 * LINE, shifts, 1)


def copy_run(source, target, mark):
    return bits.copy_back(source, RUN + 1, target, RUN + 2, mark)


@pytest.fixture(scope="module", params=["compiled", "interpreted"])
def operations(request):
    build = jit.kernel if request.param == "compiled" else lambda function: function
    functions = lane_operations, bit_operations, line_operations, copy_run, single_operations
    return list(map(build, functions))


# Sums and products of eighths are exact, in any order and with or without fused multiply-add.
EIGHTHS = st.integers(-10_000, 10_000).map(lambda eighths: eighths / 8)


@given(arrays(float, (3, LANES), elements=EIGHTHS), EIGHTHS)
@example(np.arange(3.0 * LANES).reshape(3, LANES), 0.5)
def test_lanes(operations, tile, scalar):
    a, b, c = tile
    # One value in, so that the rows are off the alignment of the vector registers.
    memory = np.full(11 * LANES + 2, 7.0)
    out = memory[1:-1].reshape(11, LANES)
    at_most = sum(1 << lane for lane in range(LANES) if a[lane] <= b[lane])
    assert operations[0](tile, scalar, out) == (a.sum(), a.max(), a.min(), at_most)
    assert_array_equal(out[:4], [a + b, a - b, a * b, (a + scalar) * scalar - scalar])
    assert_array_equal(out[4], scalar)
    assert_array_equal(out[5:8], [np.sqrt(abs(a)), np.minimum(a, b), np.maximum(a, b)])
    assert_array_equal(out[8:], [np.where(a < b, c, a), np.where(a < b, scalar, c), a * b + c])
    assert memory[0] == memory[-1] == 7


def test_singles(operations):
    random, width = np.random.default_rng(0), lanes.STRIP + 2
    rows, points = (1e9 + random.integers(99, size=(count, width)) for count in (50, 2))
    chosen = random.integers(50, size=LANES)
    tile, out = np.ones((width, LANES), np.float32), np.empty((2, LANES), np.float32)
    gaps = (rows[chosen] - points[1]).T
    assert operations[4](rows, chosen * width, points, tile, out) == gaps[1].min()
    assert_array_equal(tile[1:-2], gaps[1:-2])
    assert (tile[[0, -2, -1]].T == [1, 0, 1]).all()
    assert_array_equal(out, [2 * gaps[1] + gaps[2] - 1, rows.flat[:LANES].astype(np.float32)])


@given(st.integers(1, 2**64 - 1), st.integers(0, 63))
@example(2**64 - 1, 0)
@example(1, 63)
def test_bits(operations, number, shift):
    word = (number | 1) << shift & 2**64 - 1
    assert operations[1](np.uint64(word)) == (f"{word:b}".count("1"), shift)


@given(
    arrays(np.uint64, LANES + 1),
    arrays(np.uint64, LINE + 1, elements=st.integers(0, 30)),
    st.integers(0, 2**64 - 1),
)
def test_lines(operations, words, shifts, word):
    before, out = words.tolist(), np.empty(LANES)
    both = [before[1 + at] & before[1 + LINE + at] for at in range(LINE)]
    weight = sum(both[at].bit_count() << int(shifts[1 + at]) for at in range(LINE))
    assert operations[2](words, shifts, np.uint64(word), out) == weight
    assert words.tolist() == before[: 1 + 2 * LINE] + both + before[1 + 3 * LINE :]
    assert out.tolist() == [(other & word).bit_count() for other in before[1:]]


@pytest.mark.parametrize(
    ("marked", "after"),
    [([], RUN), ([0, RUN + 1], RUN), ([1], RUN - 1), ([RUN], 0), ([2, 5], RUN - 5)],
)
def test_copying_back(operations, marked, after):
    source, target = np.arange(RUN + 2, dtype=np.int32), np.zeros(RUN + 3, np.int32)
    source[marked] = 99
    assert operations[3](source, target, np.int32(99)) == after
    assert target.tolist() == [0, 0, *source[1:-1], 0]
