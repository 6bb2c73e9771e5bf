"""Slow, obvious twins of the graph methods. They take a square matrix of distances."""

import numpy as np
from scipy.sparse.csgraph import connected_components


def neighbours(distances, count):
    rows = range(len(distances))
    ranked = [sorted(set(rows) - {row}, key=lambda to: (distances[row, to], to)) for row in rows]
    return np.array(ranked, int)[:, :count]


def spanning_edges(distances):
    """Kruskal's edges as (length, one end, the other), shortest first."""
    labels, edges = np.arange(len(distances)), []
    pairs = sorted((distances[a, b], a, b) for a in labels for b in range(a))
    for length, a, b in pairs:
        if labels[a] != labels[b]:
            labels[labels == labels[a]] = labels[b]
            edges.append((length, a, b))
    return edges


def genie(distances, threshold):
    """The labels for each number of groups."""
    labels, edges = np.arange(len(distances)), spanning_edges(distances)
    found = {len(labels): labels}
    while edges:
        sizes = np.unique(labels, return_counts=True)[1]
        gini = np.abs(sizes[:, None] - sizes).sum() / 2 / ((len(sizes) - 1) * len(labels))
        smallest = np.bincount(labels)[labels] == sizes.min()
        edge = next(e for e in edges if gini <= threshold or smallest[e[1]] or smallest[e[2]])
        edges.remove(edge)
        labels = np.where(labels == labels[edge[1]], labels[edge[2]], labels)
        found[len(edges) + 1] = labels
    return found


def affinities(distances):
    near = neighbours(distances, 15)
    scales = [distances[row, others[:7][-1]] for row, others in enumerate(near)]
    graph = np.zeros_like(distances)
    for a, others in enumerate(near):
        for b in others:
            exponent = distances[a, b] ** 2 / (scales[a] * scales[b])
            graph[a, b] = graph[b, a] = np.exp(-min(exponent, 20))
    return graph


def normalised(graph):
    return graph / np.sqrt(np.outer(graph.sum(axis=1), graph.sum(axis=1)))


def reachabilities(distances, core_rows):
    cores = np.sort(distances, axis=1)[:, :core_rows].max(axis=1)
    return np.maximum(distances, np.maximum.outer(cores, cores))


def hdbscan(distances, min_size, core_rows):
    """The paper's algorithm: take away the longest links, and see what falls apart."""
    links = reachabilities(distances, core_rows)
    edges = spanning_edges(links)
    if not any(length for length, _, _ in edges):
        return np.zeros(len(links), int)
    least = min(length for length, _, _ in edges if length) / 2
    links, heights = np.maximum(links, least), {max(length, least) for length, _, _ in edges}

    def follow(members, birth):
        """Give a cluster's own stability, the best total below it, and the clusters of that."""
        stability = 0
        for height in sorted((one for one in heights if one < birth), reverse=True):
            count, parts = connected_components(links[np.ix_(members, members)] < height)
            large = [members[parts == p] for p in range(count) if sum(parts == p) >= min_size]
            staying = large[0] if len(large) == 1 else []
            stability += (len(members) - len(staying)) * (1 / height - 1 / birth)
            if len(large) != 1:
                break
            members = staying
        total, chosen = 0, []
        for child in large:
            own, below, lower = follow(child, height)
            total += max(own, below)
            chosen += [child] if own >= below else lower
        return stability, total, chosen

    chosen = follow(np.arange(len(links)), np.inf)[2]
    labels = np.full(len(links), -1 if chosen else 0)
    for label, members in enumerate(chosen):
        labels[members] = label
    return labels
