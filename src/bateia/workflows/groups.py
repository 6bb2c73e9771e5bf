"""`bateia.cluster`: read, prepare, choose and fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.methods import METHODS
from bateia.clustering.metric import METRICS
from bateia.errors import InputError
from bateia.results.segmentation import Segmentation
from bateia.results.speaking import takes_lang
from bateia.runtime.arguments import AUTO, EUCLIDEAN, one_of, whole_number
from bateia.runtime.distributed.scheduler import scheduler_of
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.selection.least_size import LeastSize
from bateia.tables.names import Names
from bateia.tables.options import Reading, ReadOptions
from bateia.tables.preparing.scaling import SCALES
from bateia.tables.reading.files import FilePath
from bateia.tables.reading.frames import is_dask, is_pandas
from bateia.tables.surveys.questions import SurveyOptions
from bateia.text import Message
from bateia.workflows.steps.earlier import earlier_fit
from bateia.workflows.steps.fitting import FitRequest, choose_and_fit
from bateia.workflows.steps.given_centers import gives_centers, method_for_centers, prepared_centers
from bateia.workflows.steps.preparing import ColumnOptions, prepare_anywhere
from bateia.workflows.steps.recording import recorded


@takes_lang
@recorded
def cluster(
    data: Any,
    *,
    k: int | range | Literal["auto"] = AUTO,
    method: str | Sequence[str] = AUTO,
    covariance: str = AUTO,
    min_size: int | float | str | None = None,
    outcome: Names | None = None,
    value: str | int | None = None,
    columns: Names | None = None,
    exclude: Names | None = None,
    categories: Names | None = None,
    ordered: Mapping[Any, Sequence[Any]] | None = None,
    multiple: Mapping[Any, str] | None = None,
    center_rows: Names | None = None,
    row_weights: str | int | None = None,
    weights: Mapping[Any, float] | None = None,
    scale: str = AUTO,
    metric: str = EUCLIDEAN,
    like: Segmentation | FilePath | None = None,
    init: Any = "k-means++",
    restarts: int = 10,
    max_iter: int = 300,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    limits: Limits | None = None,
    lang: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Segmentation:
    """Find groups of similar rows in a file, a pandas, Polars or Arrow table, or a 2-D array.

    Args:
        data: The rows to group.
        k: The number of groups, a range to choose from by silhouette, or "auto".
        method: "auto", "kmeans", "kmedoids", "central-medoid", "ward", "average", "complete",
            "single", "diana", "bisecting", "mixture", "spectral", "genie" or "hdbscan". Only
            "hdbscan" leaves rows in no group, with the label -1, and it takes no `k`.
            A list of methods limits "auto" to them.
        covariance: The shape of a mixture's groups: "tied" for one shape with correlations, "diag"
            for each group's own spreads, "full" for each group's own correlations too, "tied-diag"
            for one shape with no correlations, or "auto" for the best of the first three.
        min_size: The fewest rows that a group may have, as a count or a share such as "5%". A
            candidate with a smaller group is passed over. "hdbscan" looks for groups of this size.
        outcome: Columns, such as churn, that stay out of the fit and are reported for each group.
        value: A column, such as revenue, that is added up for each group. It also takes part in
            the fit, unless it is left out.
        columns: Use only these, even if they look like ids or dates.
        exclude: Leave these out.
        categories: Columns whose numbers are codes for categories, or whose answers are to be plain
            categories, and neither ordered nor tick boxes.
        ordered: For each column named, its answers from the lowest to the highest. The usual scales
            and bands are recognised without it.
        multiple: For each column of tick boxes named, the text between its options.
        center_rows: Columns of ratings, from which each row's own mean is subtracted, to remove
            high and low raters. "ratings" takes the most columns that share a scale.
        row_weights: A column of survey weights. They weigh the shares and profiles, not the fit.
        weights: A factor for each column named, applied after scaling.
        scale: "auto", "standard", "minmax", "robust" or "none". Only "auto" also tames skew.
        metric: "euclidean", or for a method that needs no means "manhattan", "cosine" or "gower".
            Gower's distance scales each column by its range, whatever `scale` says.
        like: An earlier `Segmentation`, or its model file, to refit on this data. Its columns,
            method and k are the defaults. Groups that match its own keep their names and numbers,
            and the notes tell of merges, splits and new groups.
        init: "k-means++", "random" for k rows drawn at random, or the first centres of k-means in
            the input's units: a list of rows, an array, a table or a file. Centres set `k`, and
            k-means then runs once from them, as a textbook does. `trace` shows the steps.
        restarts: How many starts to try. The best fit wins.
        max_iter: The most iterations of one start.
        seed: The same data and seed give the same answer on any number of threads.
        threads: How many threads to use. By default, one for each core.
        scheduler: "local", a Dask scheduler's address or a client. `data` is then a folder or
            glob of Parquet or CSV files, or a Dask DataFrame, of any size.
        limits: The sizes past which work is refused, or done on a sample.
        lang: The language of names, notes, errors and reports: "en" or "pt". By default,
            that of the environment variable `BATEIA_LANG`, or else English.
        **reading: How to read a file. What is not given is worked out from it.

            - `separator`: The character between fields, or "tab" or "space".
            - `decimal`: The decimal mark, "." or ",".
            - `encoding`: Any text encoding that Python knows, such as "latin-1".
            - `sheet`: A workbook's sheet, by name or by position from 1.
            - `header_row`: The header's line in the file, from 1, or "none".
            - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

    Returns:
        The groups, which explain themselves on demand.

    Raises:
        InputError: If the data cannot be read or grouped, an argument is wrong, or no candidate
            meets `min_size`.
        LimitError: If the data passes one of the `limits`.

    Examples:
        >>> bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).labels.tolist()
        [0, 0, 0, 1, 1]
    """
    limits = limits or Limits()
    earlier = None if like is None else earlier_fit(like, threads, limits)
    if earlier:
        method, k = earlier.method_and_k(method, k)
        metric, covariance = earlier.metric_and_covariance(method, metric, covariance)
        reading.setdefault("dash", earlier.groups.model.dash)
    one_of("metric", metric, METRICS)
    one_of("scale", scale, SCALES)
    wanted = checked_k(k)
    methods = _checked_methods(method, metric, wanted)
    if has_centers := gives_centers(init):
        methods = [method_for_centers(methods, metric, like=like, scheduler=scheduler)]
    survey = SurveyOptions(ordered, multiple, center_rows, row_weights)
    column_options = ColumnOptions(
        columns, exclude, categories, weights, "minmax" if metric == "gower" else scale, survey
    )
    column_options = replace(column_options, outcome=outcome, value=value)
    if earlier:
        column_options = earlier.columns(column_options)
    config = FitConfig(
        init=FitConfig.init if has_centers else init,
        restarts=restarts,
        max_iter=max_iter,
        seed=seed,
        limits=limits,
        covariance=covariance,
    )
    options = Reading(**reading)
    asked = FitRequest(
        k=wanted,
        methods=methods,
        metric=metric,
        scale=scale,
        least_size=None if min_size is None else LeastSize.parse(min_size),
        earlier=earlier.groups if earlier else None,
        dash=options.dash,
        threads=threads,
    )
    connected = None if scheduler is None else scheduler_of(scheduler, threads)

    with Workers(threads) as workers:
        table, all_rows, placer = prepare_anywhere(
            data, options, column_options, config, connected, workers
        )
        if has_centers:
            centers = prepared_centers(init, wanted, table.preparation, limits)
            config, asked = replace(config, centers=centers), replace(asked, k=len(centers))
        fit = choose_and_fit(table, all_rows, placer, asked, config, workers)
    return Segmentation(fit.groups(), fit, as_pandas=is_pandas(data) or is_dask(data))


def _checked_methods(asked: object, metric: str, k: int | range | None) -> list[Method]:
    """The methods that were named, the plainest first. "auto" names none."""
    if isinstance(asked, str):
        asked = [name.strip() for name in asked.split(",")]
    names = list(asked) if isinstance(asked, list | tuple | set) and asked else [asked]
    if names == ["auto"]:
        return []
    for name in names:
        one_of("method", name, ("auto", *METHODS) if len(names) == 1 else METHODS)
    methods = [method for method in METHODS.values() if method.name in names]
    for method in methods:
        method.require_metric(metric)
        method.require_k(k)
        if len(methods) > 1 and not method.takes_k:
            raise InputError(Message("groups.not_in_a_list", method=method.name))
    return methods


def checked_k(k: object) -> int | range | None:
    """Check the number of groups, or the range of them. "auto" gives None."""
    if isinstance(k, range):
        if not k or k.step < 0 or k.start < 2:
            raise InputError(Message("groups.bad_range"))
        return k
    return None if isinstance(k, str) and k == "auto" else whole_number("k", k)
