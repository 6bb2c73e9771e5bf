"""The steps of EM.

The log-density of a row in a group is a weighted sum of terms, each the product of two features.
The E step weighs the terms, and the M step needs only their sums in each group, so two loops over
the rows serve every form of covariance. Multiplying out the squares is safe here, because the
numbers are standardised and no variance is under its floor.
"""

import math

import numpy as np

from bateia.runtime import lanes
from bateia.runtime.arrays import Floats, Ints
from bateia.runtime.jit import kernel, kernel_part
from bateia.runtime.lanes import LANES, Lanes

# The loops below are written out for these counts, whose values fill half of AVX-512's registers.
TILES_AT_ONCE = 4
GROUPS_AT_ONCE = 4

# The exponential of anything lower is lost when added to 1.
_NEGLIGIBLE = -40.0
# A group that has faded away counts as this many rows, so that nothing is divided by zero.
_LEAST_ROWS = 1e-10


@kernel_part
def _exponential(value: Lanes) -> Lanes:
    """Exponentiate values up to 0, to 13 digits: Taylor's series at x / 128, squared 7 times."""
    small = lanes.maximum(value, lanes.fill(_NEGLIGIBLE)) * (1 / 128)
    result = lanes.fill(1.0)
    for order in range(12, 0, -1):
        result = lanes.multiply_add(small * (1 / order), result, lanes.fill(1.0))
    for _ in range(7):
        result = result * result
    return lanes.where_less(value, lanes.fill(_NEGLIGIBLE), 0.0, result)


@kernel_part
def _term(tiles: Floats, tile: int, terms: Ints, term: int) -> Lanes:
    first = tile * tiles.shape[1]
    return lanes.load(tiles, first + terms[0, term]) * lanes.load(tiles, first + terms[1, term])


@kernel_part
def _score(tiles: Floats, tile: int, terms: Ints, coefficients: Floats, scores: Floats) -> None:
    """Give each row of one tile its score in every group."""
    last = len(coefficients) - 1
    for group in range(0, len(coefficients), GROUPS_AT_ONCE):
        # Places past the last group repeat it.
        a, b = np.uint64(group), np.uint64(min(group + 1, last))
        c, d = np.uint64(min(group + 2, last)), np.uint64(min(group + 3, last))
        sum_a = sum_b = sum_c = sum_d = lanes.fill(0.0)
        for term in range(terms.shape[1]):
            value = _term(tiles, tile, terms, term)
            sum_a = lanes.multiply_add(value, lanes.fill(coefficients[a, term]), sum_a)
            sum_b = lanes.multiply_add(value, lanes.fill(coefficients[b, term]), sum_b)
            sum_c = lanes.multiply_add(value, lanes.fill(coefficients[c, term]), sum_c)
            sum_d = lanes.multiply_add(value, lanes.fill(coefficients[d, term]), sum_d)
        lanes.store(scores, group, sum_a)
        lanes.store(scores, group + 1, sum_b)
        lanes.store(scores, group + 2, sum_c)
        lanes.store(scores, group + 3, sum_d)


@kernel
def expect(tiles: Floats, terms: Ints, coefficients: Floats) -> tuple[Floats, Floats, float, float]:
    """The E step: find each row's memberships and its likeliest group (the first, on a tie).

    Also gives two sums over the rows: the log of the summed exponentials of their scores, and the
    entropy of their memberships.
    """
    k = len(coefficients)
    memberships = np.empty((len(tiles), k, LANES))
    winners = np.empty((len(tiles), LANES))
    scores = np.empty((k + GROUPS_AT_ONCE, LANES))
    tops, gaps, product = lanes.fill(0.0), lanes.fill(0.0), lanes.fill(1.0)
    logs = 0.0
    for tile in range(len(tiles)):
        _score(tiles, tile, terms, coefficients, scores)
        top, winner = lanes.load(scores, 0), lanes.fill(0.0)
        for group in range(1, k):
            score = lanes.load(scores, group)
            winner = lanes.where_less(top, score, float(group), winner)
            top = lanes.maximum(score, top)
        lanes.store(winners, tile, winner)
        total, weighted = lanes.fill(0.0), lanes.fill(0.0)
        for group in range(k):
            gap = lanes.load(scores, group) - top
            odds = _exponential(gap)
            lanes.store(scores, group, odds)
            total = total + odds
            weighted = lanes.multiply_add(odds, gap, weighted)
        share = lanes.fill(1.0) / total
        for group in range(k):
            lanes.store(memberships, tile * k + group, lanes.load(scores, group) * share)
        tops = tops + top
        gaps = lanes.multiply_add(weighted, share, gaps)
        # The log of a product saves a log a row. A spare lane, whose constant is 0, counts as 1.
        constant = lanes.load(tiles, tile * tiles.shape[1])
        product = product * lanes.where_less(constant, lanes.fill(0.5), 1.0, total)
        if tile % 16 == 15 or tile == len(tiles) - 1:
            lanes.store(scores, 0, product)
            for lane in range(LANES):
                logs += math.log(scores[0, lane])
            product = lanes.fill(1.0)
    return memberships, winners, lanes.total(tops) + logs, logs - lanes.total(gaps)


@kernel
def sum_terms(tiles: Floats, terms: Ints, memberships: Floats) -> Floats:
    """Sum each term over the rows of each group, by their memberships. A row for each term."""
    k = memberships.shape[1]
    sums = np.zeros((terms.shape[1], k))
    for tile in range(0, len(tiles), TILES_AT_ONCE):
        for term in range(terms.shape[1]):
            a, b = _term(tiles, tile, terms, term), _term(tiles, tile + 1, terms, term)
            c, d = _term(tiles, tile + 2, terms, term), _term(tiles, tile + 3, terms, term)
            for group in range(k):
                row = tile * k + group
                total = a * lanes.load(memberships, row)
                total = lanes.multiply_add(b, lanes.load(memberships, row + k), total)
                total = lanes.multiply_add(c, lanes.load(memberships, row + 2 * k), total)
                total = lanes.multiply_add(d, lanes.load(memberships, row + 3 * k), total)
                sums[term, group] += lanes.total(total)
    return sums


@kernel
def estimate_numbers(
    sums: Floats,
    scatter: Floats,
    pairs: Ints,
    floors: Floats,
    shared: bool,
    shrinkage: float,
    pseudo_rows: float,
) -> tuple[Floats, Floats, Floats]:
    """The M step for the groups' shares, means and covariances.

    `scatter` sums the product of each of the `pairs` over all rows. The pooled covariance loses
    `shrinkage` of its correlations, and each group's own gets `pseudo_rows` of the pooled one.
    """
    k, cells = sums.shape[1], len(scatter)
    shares, means = np.empty(k), np.empty((k, len(floors)))
    rows = 0.0
    for group in range(k):
        rows += sums[0, group]
    for group in range(k):
        size = sums[0, group] + _LEAST_ROWS
        shares[group] = size / rows
        for number in range(len(floors)):
            means[group, number] = sums[1 + number, group] / size
    covariances = np.empty((1 if shared else k, cells))
    for cell in range(cells):
        left, right = pairs[0, cell], pairs[1, cell]
        floor = floors[left] if left == right else 0.0
        pooled = scatter[cell]
        for group in range(k):
            pooled -= sums[1 + left, group] * means[group, right]
        pooled *= (1.0 if left == right else 1 - shrinkage) / rows
        if shared:
            covariances[0, cell] = pooled + floor
            continue
        for group in range(k):
            own = sums[len(sums) - cells + cell, group]
            own -= sums[1 + left, group] * means[group, right]
            size = sums[0, group] + _LEAST_ROWS + pseudo_rows
            covariances[group, cell] = (own + pseudo_rows * pooled) / size + floor
    return shares, means, covariances


@kernel_part
def _sweep(cells: Floats, column: Floats) -> float:
    """Turn a symmetric matrix's lower triangle into minus its inverse, by Goodnight's sweeps.

    Gives the log of the determinant, which is not finite unless the matrix is positive definite.
    """
    log_determinant = 0.0
    for pivot in range(len(column)):
        for other in range(len(column)):
            row = max(pivot, other)
            column[other] = cells[row * (row + 1) // 2 + min(pivot, other)]
        log_determinant += np.log(column[pivot])
        inverse = 1 / column[pivot]
        for row in range(len(column)):
            start, factor = row * (row + 1) // 2, column[row] * inverse
            for other in range(row + 1):
                cells[np.uint64(start + other)] -= factor * column[np.uint64(other)]
        for other in range(len(column)):
            row = max(pivot, other)
            value = -inverse if other == pivot else column[other] * inverse
            cells[row * (row + 1) // 2 + min(pivot, other)] = value
    return log_determinant


@kernel
def weigh_terms(
    shares: Floats,
    means: Floats,
    covariances: Floats,
    level_scores: Floats,
    pairs: Ints,
    shared: bool,
) -> tuple[Floats, Floats]:
    """Write each group's log-density as a coefficient for each term.

    Also gives the coefficients of the `pairs`, which a shared covariance leaves out of the terms.
    """
    k, numbers = means.shape
    cells, first_pair = pairs.shape[1], 1 + numbers + level_scores.shape[1]
    coefficients = np.zeros((k, first_pair if shared else first_pair + cells))
    quadratic, column = np.empty(cells), np.empty(numbers)
    log_determinant = 0.0
    for group in range(k):
        if group < len(covariances):
            for cell in range(cells):
                quadratic[cell] = covariances[group, cell]
            log_determinant = _sweep(quadratic, column) if cells > numbers else 0.0
            for cell in range(cells):
                if cells == numbers:
                    log_determinant += np.log(quadratic[cell])
                    quadratic[cell] = -1 / quadratic[cell]
                if pairs[0, cell] == pairs[1, cell]:
                    quadratic[cell] /= 2
        constant = np.log(shares[group]) - (log_determinant + numbers * math.log(2 * math.pi)) / 2
        for cell in range(cells):
            left, right = pairs[0, cell], pairs[1, cell]
            coefficients[group, 1 + left] -= quadratic[cell] * means[group, right]
            coefficients[group, 1 + right] -= quadratic[cell] * means[group, left]
            constant += quadratic[cell] * means[group, left] * means[group, right]
            if not shared:
                coefficients[group, first_pair + cell] = quadratic[cell]
        coefficients[group, 0] = constant
        for level in range(level_scores.shape[1]):
            coefficients[group, 1 + numbers + level] = level_scores[group, level]
    return coefficients, quadratic
