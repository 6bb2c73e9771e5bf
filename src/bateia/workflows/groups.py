"""`bateia.cluster`: read, prepare, choose and fit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Unpack

from bateia.clustering.kmeans.fitting import KMeansSettings
from bateia.clustering.methods import METHODS, require_metric
from bateia.clustering.methods import config_of as FitConfig
from bateia.clustering.metric import METRICS, Metric
from bateia.clustering.rows import require_distinct_rows
from bateia.errors import InputError
from bateia.results.fitted import Fitted
from bateia.results.segmentation import Segmentation
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.distributed.scheduler import scheduler_of
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.selection.choice import ModelSelector
from bateia.tables.names import Names
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Prepared
from bateia.tables.preparing.scaling import SCALES
from bateia.tables.reading.frames import is_dask, is_pandas
from bateia.text import Message
from bateia.workflows.evidence import gather_evidence
from bateia.workflows.preparing import ColumnOptions, prepare, prepare_sample
from bateia.workflows.recording import recorded

_WITHOUT_STARTS = ("ward", "average", "complete", "single", "diana")


@recorded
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
    scheduler: Any = None,
    limits: Limits | None = None,
    **reading: Unpack[ReadOptions],
) -> Segmentation:
    """Find groups of similar rows in a file, a pandas, Polars or Arrow table, or a 2-D array.

    Args:
        k: The number of groups, a range to choose from by silhouette, or "auto".
        method: "auto", "kmeans", "kmedoids", "central-medoid", "ward", "average", "complete",
            "single", "diana" or "bisecting".
        columns: Use only these, even if they look like ids or dates.
        exclude: Leave these out.
        categories: Columns whose numbers are codes for categories.
        weights: A factor for each column named, applied after scaling.
        scale: "auto", "standard", "minmax", "robust" or "none". Only "auto" also tames skew.
        metric: "euclidean", or for a method that needs no means "manhattan", "cosine" or "gower".
            Gower's distance scales each column by its range, whatever `scale` says.
        init: "k-means++", or "random" for k rows drawn at random.
        restarts: How many starts to try. The best fit wins.
        seed: The same data and seed give the same answer on any number of threads.
        scheduler: "local", a Dask scheduler's address or a client. `data` is then a folder or
            glob of Parquet or CSV files, or a Dask DataFrame, of any size.
        reading: Overrides for reading a file, as in `bateia.read`.
    """
    one_of("method", method, ("auto", *METHODS))
    one_of("metric", metric, METRICS)
    one_of("scale", scale, SCALES)
    require_metric(method, metric)
    column_options = ColumnOptions(
        columns, exclude, categories, weights, "minmax" if metric == "gower" else scale
    )
    wanted, settings = _checked_k(k), KMeansSettings(init, restarts, max_iter, seed)
    options, limits = Reading(**reading), limits or Limits()

    with Workers(threads) as workers:
        if scheduler is None:
            prepared, finish = prepare(data, options, column_options, limits, workers), None
        else:
            connected = scheduler_of(scheduler, threads)
            prepared, finish = prepare_sample(
                data, options, column_options, limits, seed, connected, workers
            )
        unused = _unused_settings(method, settings) + _unused_scale(scale, metric, prepared)
        prepared = replace(prepared, notes=prepared.notes + unused)
        weight = sum(feature.weight for feature in prepared.preparation.features)
        config = FitConfig(settings, Metric(metric, weight), limits)
        least_k = wanted[0] if isinstance(wanted, range) else wanted or 2
        require_distinct_rows(config.metric.embed(prepared.rows), least_k)
        evidence = gather_evidence(prepared, seed, limits, workers)
        search = ModelSelector(prepared.rows, wanted, method, config, evidence)
        choice, as_pandas = search.choose(workers), is_pandas(data) or is_dask(data)
        fitted = Fitted(
            prepared, config, evidence, search, choice, as_pandas, options.dash, threads
        )
        return Segmentation(finish(fitted, workers) if finish else fitted)


def _unused_settings(method: str, settings: KMeansSettings) -> list[Message]:
    """A note on the settings that were changed for a method that has no starts or iterations."""
    usual = KMeansSettings()
    changed = [
        f"{name} (--{name.replace('_', '-')})"
        for name in ("init", "restarts", "max_iter")
        if getattr(settings, name) != getattr(usual, name)
    ]
    if changed and method in _WITHOUT_STARTS:
        return [Message("no_effect.method", names=changed, method=method)]
    return []


def _unused_scale(scale: str, metric: str, prepared: Prepared) -> list[Message]:
    if scale == "auto":
        return []
    if not any(isinstance(feature, NumericFeature) for feature in prepared.preparation.features):
        return [Message("no_effect.no_numbers")]
    return [Message("no_effect.gower")] if metric == "gower" and scale != "minmax" else []


def _checked_k(k: object) -> int | range | None:
    if isinstance(k, range):
        if not k or k.step < 0 or k.start < 2:
            raise InputError(Message("groups.bad_range"))
        return k
    return None if isinstance(k, str) and k == "auto" else whole_number("k", k)
