"""Slow, obvious twins of the clustering kernels. They import nothing from Bateia."""

import numpy as np


def nearest(rows, centers):
    return np.square(rows[:, None] - centers[None]).sum(axis=2).argmin(axis=1)


def inertia(rows, labels):
    return sum(
        np.square(rows[labels == c] - rows[labels == c].mean(axis=0)).sum() for c in set(labels)
    )


def lloyd(rows, centers, max_iter):
    """Labels and centres, or None if a group empties on the way."""
    labels = nearest(rows, centers)
    for _ in range(max_iter):
        if len(set(labels)) < len(centers):
            return None
        centers = np.array([rows[labels == c].mean(axis=0) for c in range(len(centers))])
        labels = nearest(rows, centers)
    return (labels, centers) if len(set(labels)) == len(centers) else None


def same_groups(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def diana(distances):
    """Every split, highest first, as (diameter, the rows on one side, the rest)."""
    groups, splits = [list(range(len(distances)))], []
    while groups:
        rest = max(groups, key=lambda group: distances[np.ix_(group, group)].max())
        groups.remove(rest)
        diameter, leavers = distances[np.ix_(rest, rest)].max(), []
        while len(rest) > 1:
            pulls = distances[np.ix_(rest, rest)].sum(axis=1) / (len(rest) - 1)
            if leavers:
                pulls -= distances[np.ix_(rest, leavers)].mean(axis=1)
                if pulls.max() <= 0:
                    break
            leavers.append(rest.pop(pulls.argmax()))
        splits.append((diameter, set(leavers), set(rest)))
        groups += [list(side) for side in (leavers, rest) if len(side) > 1]
    return splits


def agglomerate(rows, apart):
    """The heights at which the two nearest groups merge, again and again."""
    groups, heights = [[row] for row in range(len(rows))], []
    while len(groups) > 1:
        pairs = [(a, b) for at, a in enumerate(groups) for b in groups[:at]]
        first, second = min(pairs, key=lambda pair: apart(rows[pair[0]], rows[pair[1]]))
        heights.append(apart(rows[first], rows[second]))
        groups = [group for group in groups if group not in (first, second)] + [first + second]
    return heights


def single_gap(first, second):
    return np.linalg.norm(first[:, None] - second[None], axis=2).min()


def ward_gap(first, second):
    weight = 2 * len(first) * len(second) / (len(first) + len(second))
    return np.sqrt(weight) * np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))


def ward_chain(rows):
    """Ward's merges by a chain that scans every group. A tie goes back, or else to the first."""
    centers, sizes = rows - rows[0], np.ones(len(rows))
    chain, pairs, costs = [], [], []
    while len(pairs) < len(rows) - 1:
        chain = chain or [np.flatnonzero(sizes)[0]]
        top, inverses = chain[-1], 1 / np.maximum(sizes, 1)
        cost = np.square(centers - centers[top]).sum(axis=1) / (inverses + inverses[top])
        cost[sizes == 0] = cost[top] = np.inf
        if len(chain) == 1 or cost.min() < cost[chain[-2]]:
            chain.append(cost.argmin())
            continue
        gone, kept = sorted([chain.pop(), chain.pop()])
        pairs.append((gone, kept))
        costs.append(cost.min())
        sizes[kept] += sizes[gone]
        centers[kept] += (centers[gone] - centers[kept]) * sizes[gone] / sizes[kept]
        sizes[gone] = 0
        while gone in chain or kept in chain:
            chain.pop()
    return np.array(pairs), np.sqrt(2 * np.array(costs))


def loss_after_the_best_swap(distances, medoids):
    return min(
        distances[:, [*np.delete(medoids, leaving), joining]].min(axis=1).sum()
        for leaving in range(len(medoids))
        for joining in range(len(distances))
    )
