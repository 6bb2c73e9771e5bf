"""The nearest centre of a tile of rows, in single precision and with a bound on the error.

Rows and centres are first measured from the tile's own centre, in double precision, so that no
offset costs any digits. For a row y and a centre e, the squared distance is then |y|² plus a score,
|e|² - 2 y·e, which takes one multiplication a column. Each row's margin is reduced by all that
rounding could have added to it, so a margin over 0 proves that its winner is the nearest.
"""

from typing import NamedTuple

import numpy as np

from bateia.runtime import lanes
from bateia.runtime.arrays import Codes, Floats, Ints, Singles
from bateia.runtime.bits import trailing_zeros
from bateia.runtime.jit import kernel_part
from bateia.runtime.lanes import LANES, STRIP, Lanes

# The rows of the array that `screen` fills.
WINNER, MARGIN = range(2)
# The centres that share one reading of a tile.
AT_ONCE = 4

# A centre over 2 radii from a tile's own cannot win a row. Stopping later leaves wider margins, and
# how much later is a judgement.
_REACH_IN_RADII = np.float32(3)
# Twice the most that one rounding changes a single, as a share of it.
_ROUNDING = np.float32(2.0**-23)
# More than the few roundings that come after the sums.
_SLACK = np.float32(2.0**-20)
# Squared lengths under the first may have vanished, and lengths over the second may overflow.
_TINY, _HUGE = np.float32(1e-30), np.float32(1e18)
_ZERO, _ONE, _INFINITY = np.float32(0), np.float32(1), np.float32(np.inf)


class Surroundings(NamedTuple):
    """The centres in lanes, and how they lie around one of them, the origin."""

    tiles: Floats
    slopes: Singles
    """Minus twice the gap from the origin, in each column."""
    squares: Singles
    lengths: Singles
    """The distances from the origin. Its own, and those of the spare lanes, are infinite."""


@kernel_part
def survey(around: Surroundings, centers: Floats, origin: int) -> None:
    """Measure every centre from the origin."""
    k, features = centers.shape
    for part in range(len(around.tiles)):
        total = lanes.fill(0.0)
        for feature in range(features):
            gap = lanes.load(around.tiles, part * features + feature) - centers[origin, feature]
            lanes.store(around.slopes, part * features + feature, lanes.to_singles(gap * -2.0))
            total = lanes.multiply_add(gap, gap, total)
        lanes.store(around.squares, part, lanes.to_singles(total))
        length = lanes.minimum(lanes.sqrt(lanes.to_singles(total)), lanes.fill(_HUGE))
        lanes.store(around.lengths, part, length)
    around.lengths[origin // LANES, origin % LANES] = _INFINITY
    for spare in range(k % LANES, LANES):
        around.lengths[-1, spare] = around.squares[-1, spare] = _INFINITY
    for feature in range(features):
        around.slopes[-1, feature, k % LANES] = _ZERO


@kernel_part
def tile_from(
    tile: Singles, rows: Floats, chosen: Codes, start: int, stop: int, origin: Floats, starts: Ints
) -> None:
    """Tile up to `LANES` rows of `chosen[start:stop]`, less the origin. Spare lanes repeat one.

    The tile has room for whole strips of columns.
    """
    features = rows.shape[1]
    for lane in range(LANES):
        starts[lane] = chosen[np.uint64(min(start + lane, stop - 1))] * features
    # Scattered rows defeat the processor's own look-ahead, so ask for the next tile's.
    upcoming = chosen[start + LANES : min(start + 2 * LANES, stop)]
    for at in range(len(upcoming)):
        lanes.prefetch(rows, upcoming[at] * features + features - 1)
    for column in range(0, features, STRIP):
        for at in range(len(upcoming)):
            lanes.prefetch(rows, upcoming[at] * features + column)
        lanes.tile_gaps(tile, column, features - column, rows, starts, origin)


@kernel_part
def screen(
    tile: Singles, around: Surroundings, k: int, origin: int, near: Ints, found: Singles
) -> None:
    """Store each lane's winner and margin in `found`. A margin that is not over 0 means doubt."""
    sum_error = np.float32(len(tile) + 8) * _ROUNDING
    own = lanes.fill(_TINY)
    for feature in range(len(tile)):
        own = lanes.multiply_add(lanes.load(tile, feature), lanes.load(tile, feature), own)
    own = own * (_ONE + sum_error)  # at least the true squared distance to the origin
    radii = lanes.sqrt(own)
    reach = min(_REACH_IN_RADII * np.float32(lanes.largest(radii)), _HUGE)
    count, farthest, nearest_skipped = _list_near(around.lengths, reach, k, near)
    winner, best, second = _two_lowest(tile, around, origin, near, count)

    # The terms of a score add up to at most |e|² + 2 |y| |e| in size.
    error = (radii + radii + farthest) * (farthest * sum_error) + own * _SLACK
    if reach == _HUGE:
        error = lanes.fill(_INFINITY)
    runner_up = lanes.minimum(
        lanes.sqrt(lanes.maximum(own + second - error, lanes.fill(_ZERO))),
        lanes.fill(nearest_skipped * (_ONE - _SLACK)) - radii,
    )
    lanes.store(found, WINNER, winner)
    lanes.store(found, MARGIN, runner_up * (_ONE - _SLACK) - lanes.sqrt(own + best + error))


@kernel_part
def _list_near(
    lengths: Singles, reach: np.float32, k: int, near: Ints
) -> tuple[int, np.float32, np.float32]:
    """List the centres within reach, and after them the spare centre k, which never wins.

    Returns their count, the distance of the farthest, and that of the nearest one left out.
    """
    count, limit = 0, lanes.fill(reach)
    farthest, skipped = lanes.fill(_ZERO), lanes.fill(_HUGE)
    for part in range(len(lengths)):
        apart = lanes.load(lengths, part)
        farthest = lanes.where_less(limit, apart, farthest, lanes.maximum(farthest, apart))
        skipped = lanes.where_less(limit, apart, lanes.minimum(skipped, apart), skipped)
        within = lanes.bits_at_most(apart, limit)
        while within:
            near[count] = part * LANES + np.int64(trailing_zeros(within))
            within &= within - np.uint64(1)
            count += 1
    for spare in range(AT_ONCE):
        near[count + spare] = k
    return count, np.float32(lanes.largest(farthest)), np.float32(lanes.smallest(skipped))


@kernel_part
def _two_lowest(
    tile: Singles, around: Surroundings, origin: int, near: Ints, count: int
) -> tuple[Lanes, Lanes, Lanes]:
    """Find each lane's centre of lowest score, that score, and the next. The origin scores 0."""
    ranks = lanes.fill(np.float32(origin)), lanes.fill(_ZERO), lanes.fill(_INFINITY)
    for at in range(0, count, AT_ONCE):
        slopes_a, a = _terms(around, near[at])
        slopes_b, b = _terms(around, near[at + 1])
        slopes_c, c = _terms(around, near[at + 2])
        slopes_d, d = _terms(around, near[at + 3])
        for feature in range(len(tile)):
            values = lanes.load(tile, feature)
            a = lanes.multiply_add(values, lanes.fill(slopes_a[feature]), a)
            b = lanes.multiply_add(values, lanes.fill(slopes_b[feature]), b)
            c = lanes.multiply_add(values, lanes.fill(slopes_c[feature]), c)
            d = lanes.multiply_add(values, lanes.fill(slopes_d[feature]), d)
        ranks = _ranked(_ranked(ranks, near[at], a), near[at + 1], b)
        ranks = _ranked(_ranked(ranks, near[at + 2], c), near[at + 3], d)
    return ranks


@kernel_part
def _terms(around: Surroundings, center: int) -> tuple[Singles, Lanes]:
    """A centre's slopes, and the squared length from which its scores start."""
    part, lane = np.uint64(center // LANES), np.uint64(center % LANES)
    return around.slopes[part, :, lane], lanes.fill(around.squares[part, lane])


@kernel_part
def _ranked(
    ranks: tuple[Lanes, Lanes, Lanes], center: int, scores: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Bring the winners, and the two lowest scores, up to date with one more centre."""
    winner, best, second = ranks
    return (
        lanes.where_less(scores, best, np.float32(center), winner),
        lanes.minimum(scores, best),
        lanes.minimum(lanes.maximum(best, scores), second),
    )
