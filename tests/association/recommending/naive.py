"""The recommender's definitions, on sets and dense matrices. Items are ranks."""

import numpy as np


def ranked(baskets):
    """The items, best seller first, and the baskets as sets of positions in that list."""
    items = sorted({item for basket in baskets for item in basket})
    items.sort(key=lambda item: -sum(item in basket for basket in baskets))
    return items, [{items.index(item) for item in basket} for basket in baskets]


def shared(baskets, size, weight):
    matrix = np.zeros((size, size))
    for basket in baskets:
        matrix[np.ix_(list(basket), list(basket))] += weight(len(basket))
    return matrix


def closest(item, closeness, counts, keep):
    others = [other for other in range(len(counts)) if other != item and counts[item, other] > 1]
    return sorted(others, key=lambda other: -closeness[other])[:keep]


def confidences(baskets, size, keep):
    def weight(length):
        return (length - 1.0) ** -1 if length > 1 else 0

    pairs, counts = shared(baskets, size, weight), shared(baskets, size, lambda _: 1)
    total = sum(weight(len(basket)) for basket in baskets)
    scores = np.zeros((size, size))
    for x in range(size):
        for y in closest(x, pairs[x], counts, keep):
            scores[x, y] = (pairs[x, y] + pairs[y, y] / total) / (pairs[x, x] + 1)
    return scores


def learned(baskets, size, keep, ridge):
    pairs = shared(baskets, size, lambda length: (length - 1) ** -0.5 if length > 1 else 0)
    counts = shared(baskets, size, lambda _: 1)
    weights = np.zeros((size, size))
    for y in range(size):
        near = closest(y, pairs[y] * np.maximum(pairs.diagonal(), 1e-9) ** -0.5, counts, keep)
        system = pairs[np.ix_(near, near)] + ridge * np.eye(len(near))
        weights[near, y] = np.linalg.solve(system, pairs[near, y])
    return weights


def offers(weights, confidences, basket, n):
    scores = {
        y: max(sum(weights[x, y] for x in basket) + max([0, *confidences[basket, y]]), 0)
        for y in range(len(weights))
        if y not in basket
    }
    return sorted(scores.items(), key=lambda offer: -offer[1])[:n]
