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
