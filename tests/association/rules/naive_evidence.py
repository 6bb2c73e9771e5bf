"""The test of a rule, one basket at a time, with SciPy's distributions."""

from collections import Counter
from math import ceil, comb, log

from scipy import stats


def size_bin(size):
    return size if size <= 10 else 10 + ceil(log(size / 10) / log(1.2))


def binning(baskets):
    usual, count = Counter(map(len, baskets)).most_common(1)[0]
    if usual < 2 or count < 0.9 * len(baskets):
        return size_bin
    return lambda size: size_bin(usual if size_bin(size) == size_bin(usual - 1) else size)


def compare(baskets, left, right, item):
    """Expected count and p-value, against baskets that hold all of `left` but `item`."""
    bin_of = binning(baskets)
    holders, pooled, hits = Counter(), Counter(), Counter()
    observed = 0
    for basket in baskets:
        if left - {item} <= basket:
            others = bin_of(len(basket - {item}))
            holders[others] += item in basket
            pooled[others] += 1
            hits[others] += right <= basket
            observed += left | right <= basket
    expected = sum(holders[size] * hits[size] / pooled[size] for size in pooled)
    trials = sum(min(holders[size], hits[size]) for size in pooled)
    if observed < expected + 1 - 1e-9:
        return expected, 1
    return expected, stats.binom.sf(observed - 1, trials, expected / trials)


def fisher(baskets, left, right):
    """The count under independence, and the p-value, which is 1 for a count not above it."""
    both, lefts, rights = (sum(s <= b for b in baskets) for s in (left | right, left, right))
    expected = lefts * rights / len(baskets)
    if both * len(baskets) <= lefts * rights:
        return expected, 1
    return expected, stats.hypergeom.sf(both - 1, len(baskets), lefts, rights)


def plainly(baskets, left, right):
    """Fisher's test against all baskets, and then against each shorter rule."""
    shorter = [fisher([b for b in baskets if left - {item} <= b], {item}, right) for item in left]
    return [fisher(baskets, left, right), *shorter]


def evidence(baskets, left, right):
    """Expected count and p-value: the largest of those by size and by plain counts."""
    baskets, left, right = list(map(set, baskets)), set(left), set(right)
    expected, p_values = zip(*(compare(baskets, left, right, item) for item in left), strict=True)
    p_value = max(p_values)
    if len(left | right) == 2:
        p_value = min(p_value, compare(baskets, right, left, *right)[1])
    plain_expected, plain_p_values = zip(*plainly(baskets, left, right), strict=True)
    return max(*expected, *plain_expected), max(p_value, *plain_p_values)


def passing(baskets, rules):
    """Which of these rules, of two or three items with one consequent, pass."""
    items = sum(count >= 5 for count in Counter(i for b in baskets for i in set(b)).values())
    tests = {rule: evidence(baskets, *rule)[1] for rule in rules}
    kept = set()
    for size in (2, 3):
        layer = {rule: test for rule, test in tests.items() if len(rule[0]) == size - 1}
        once = sorted(p for (left, right), p in layer.items() if size > 2 or left < right)
        step = 0.025 / (size * comb(items, size))
        bound = max((p for rank, p in enumerate(once, 1) if p <= rank * step), default=-1)
        kept |= {rule for rule, p in layer.items() if p <= bound}
    return kept
