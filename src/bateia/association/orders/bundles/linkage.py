"""Average linkage on a sparse graph, where SciPy's would need a matrix of all items."""

import heapq
from collections import defaultdict

import numpy as np

from bateia.runtime.arrays import Codes, Floats


def link_items(left: Codes, right: Codes, similarity: Floats, items: int, cut: float) -> Codes:
    """Merge the two most similar groups while their mean similarity is `cut` or more.

    A pair that is not listed has similarity 0. Return each item's group, numbered without gaps.
    """
    sums: dict[int, dict[int, float]] = defaultdict(dict)
    for one, other, weight in zip(left.tolist(), right.tolist(), similarity.tolist(), strict=True):
        sums[one][other] = sums[other][one] = weight
    members = {item: [item] for item in sums}
    queue = [(-w, a, b) for a, row in sums.items() for b, w in row.items() if a < b and w >= cut]
    heapq.heapify(queue)
    merged = items  # a merged group gets a new number, which outdates its parts' entries
    while queue:
        _, one, other = heapq.heappop(queue)
        if one not in members or other not in members:
            continue
        members[merged] = members.pop(one) + members.pop(other)
        for near, total in _merge_rows(sums, one, other, merged).items():
            mean = total / (len(members[merged]) * len(members[near]))
            if mean >= cut:
                heapq.heappush(queue, (-mean, near, merged))
        merged += 1

    groups = np.arange(items)
    for group in members.values():
        groups[group] = min(group)
    return np.unique(groups, return_inverse=True)[1].astype(np.int32)


def _merge_rows(
    sums: dict[int, dict[int, float]], one: int, other: int, merged: int
) -> dict[int, float]:
    """Replace two groups by `merged` in the sums of similarities, and return its row."""
    row: dict[int, float] = defaultdict(float)
    for part in one, other:
        for near, total in sums.pop(part).items():
            del sums[near][part]
            if near != other:
                row[near] += total
    for near, total in row.items():
        sums[near][merged] = total
    sums[merged] = row
    return row
