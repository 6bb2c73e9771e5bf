"""`bateia.cluster`: read, prepare, choose k, fit, evaluate."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, Unpack

import numpy as np

from bateia.clustering.kmeans import KMeansSettings, kmeans
from bateia.clustering.partition import Method, Partition
from bateia.clustering.rows import distinct_rows, require_distinct_rows
from bateia.clustering.sampling import stratified_sample
from bateia.errors import InputError
from bateia.explanation.importance import Clustering
from bateia.results.segmentation import Fitted, Segmentation
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.selection import choice_of_k
from bateia.selection.choice_of_k import Candidate
from bateia.tables.centers import group_centers
from bateia.tables.frames import is_pandas
from bateia.tables.names import Names
from bateia.tables.options import Reading, ReadOptions
from bateia.text import Message
from bateia.workflows.preparing import Choices, prepare


def cluster(
    data: Any,
    *,
    k: int | range | Literal["auto"] = "auto",
    method: str = "auto",
    columns: Names | None = None,
    exclude: Names | None = None,
    categories: Names | None = None,
    weights: Mapping[Any, float] | None = None,
    scale: str = "auto",
    metric: str = "euclidean",
    init: str = "k-means++",
    restarts: int = 10,
    max_iter: int = 300,
    seed: int = 0,
    threads: int | None = None,
    limits: Limits | None = None,
    **reading: Unpack[ReadOptions],
) -> Segmentation:
    """Find groups of similar rows in a file, a pandas, Polars or Arrow table, or a 2-D array.

    Args:
        k: The number of groups, a range to choose from by silhouette, or "auto" for 2 to 10.
        method: "kmeans", which is also what "auto" runs.
        columns: Use only these, even if they look like ids or dates.
        exclude: Leave these out.
        categories: Columns whose numbers are codes for categories.
        weights: A factor for each column named, applied after scaling.
        scale: "auto", "standard", "minmax", "robust" or "none". Only "auto" also tames skew.
        metric: "euclidean", the only one that k-means allows.
        init: "k-means++", or "random" for k rows drawn at random.
        restarts: How many starts to try. The lowest inertia wins.
        seed: The same data and seed give the same answer on any number of threads.
        reading: Overrides for reading a file, as in `bateia.read`.
    """
    one_of("method", method, ("auto", "kmeans"))
    one_of("metric", metric, ("euclidean",))
    choices = Choices(columns, exclude, categories, weights, scale)
    wanted = _checked_k(k)
    fit: Method = partial(kmeans, KMeansSettings(init, restarts, max_iter, seed))
    options, limits = Reading(**reading), limits or Limits()

    with Workers(threads) as workers:
        prepared = prepare(data, options, choices, limits, workers)
        preparation, values, rows, notes = (
            prepared.preparation,
            prepared.values,
            prepared.rows,
            prepared.notes,
        )
        chosen, candidates = _choose_k(rows, wanted, fit, seed, workers, notes)
        partition = fit(rows, chosen, workers)
        sample = stratified_sample(partition.labels, seed)
        silhouettes = sample.silhouettes(rows[sample.rows], partition.labels, workers)

    clustering = Clustering(rows, partition.labels, sample, silhouettes)
    return Segmentation(
        Fitted(
            method="kmeans",
            partition=partition,
            clustering=clustering,
            refit=partial(_refit, fit, chosen),
            preparation=preparation,
            centers=group_centers(preparation.features, values, partition.labels),
            candidates=candidates
            or [choice_of_k.candidate(rows, partition, sample.mean(silhouettes))],
            notes=notes + _fit_notes(partition, clustering, len(preparation.features), max_iter),
            as_pandas=is_pandas(data),
            dash=options.dash,
            limits=limits,
            threads=threads,
        )
    )


def _checked_k(k: object) -> int | range:
    if isinstance(k, range):
        if not k or k.step < 0 or k.start < 2:
            raise InputError(Message("groups.bad_range"))
        return k
    return choice_of_k.USUAL_KS if isinstance(k, str) and k == "auto" else whole_number("k", k)


def _choose_k(
    rows: Floats,
    wanted: int | range,
    fit: Method,
    seed: int,
    workers: Workers,
    notes: list[Message],
) -> tuple[int, list[Candidate]]:
    require_distinct_rows(rows, wanted if isinstance(wanted, int) else wanted[0])
    if isinstance(wanted, int):
        return wanted, []
    # With a group for every distinct row the silhouette is a perfect 1, and means nothing.
    distinct = distinct_rows(rows, wanted[-1] + 1)
    ks = range(wanted.start, min(wanted.stop, distinct), wanted.step) or wanted[:1]
    if ks[-1] < wanted[-1]:
        notes.append(Message("groups.k_capped", k=ks[-1], distinct=distinct))
    compared = choice_of_k.rows_to_compare_on(rows, ks[-1], seed)
    if len(compared) < len(rows):
        notes.append(Message("groups.k_sampled", sample=len(compared), rows=len(rows)))
    candidates = choice_of_k.try_each(compared, ks, fit, seed, workers)
    return choice_of_k.best(candidates).k, candidates


def _refit(fit: Method, k: int, rows: Floats, workers: Workers) -> Codes:
    return fit(rows, distinct_rows(rows, k), workers).labels


def _fit_notes(
    partition: Partition, clustering: Clustering, features: int, max_iter: int
) -> list[Message]:
    notes = []
    sizes = np.bincount(partition.labels)
    if not partition.converged:
        notes.append(Message("groups.not_converged", max_iter=max_iter))
    if len(sizes) == 1:
        notes.append(Message("groups.one_group"))
    elif not choice_of_k.splits_the_bulk(sizes):
        notes.append(Message("groups.only_outliers", rows=int(sizes[1:].sum())))
    if not clustering.sample.is_whole:
        notes.append(
            Message(
                "groups.silhouette_sampled",
                sample=len(clustering.sample.rows),
                rows=int(sizes.sum()),
            )
        )
    if features == 1:
        notes.append(Message("groups.one_feature"))
    return notes
