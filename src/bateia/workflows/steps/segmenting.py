"""From a table of customers to a handful of segments with plain names."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from bateia.errors import InputError
from bateia.facts.sales.segments import Segment, segments_of
from bateia.results.sales import SEGMENTS_FILE, Sales
from bateia.results.segmentation import Segmentation, facts_of, named
from bateia.runtime.limits import Limits
from bateia.tables.reading.frames import for_user
from bateia.text import Message
from bateia.workflows.groups import cluster
from bateia.workflows.loading import load

Fit = Callable[..., Segmentation]

# Judgements. Customers are nearly always a continuum, where separation alone would pick two
# groups; a shop can act on four to six, if none is tiny.
_USUAL_K = range(4, 7)
_LEAST_SHARE = 0.05
_FEWEST_CUSTOMERS = 20
_MEASURES = "recency", "frequency", "monetary"
# Orders and spending rise together, so recency gets as much say as the two of them.
_RECENCY_WEIGHT = 2**0.5
# Enough starts that another seed finds the same segments.
_RESTARTS = 30


@dataclass(frozen=True)
class Segmented:
    """The customers with their `cluster`, and the segments, where there are any."""

    customers: pl.DataFrame | None
    model: Segmentation | None = None
    segments: list[Segment] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)


def earlier_segments(like: object, threads: int | None, limits: Limits) -> Segmentation | None:
    """Open the segments that `like` holds or names."""
    if like is None:
        return None
    if isinstance(like, str | os.PathLike):
        path = Path(like).expanduser()
        like = load(path / SEGMENTS_FILE if path.is_dir() else path, threads=threads, limits=limits)
    found = like.segments if isinstance(like, Sales) else like
    if not isinstance(found, Segmentation):
        raise InputError(Message("sales.bad_like"))
    return found


def segment(
    customers: pl.DataFrame | None,
    k: int | range | None,
    like: Segmentation | None,
    as_pandas: bool,
    **shared: Any,
) -> Segmented:
    """Group the customers by recency, frequency and value. `shared` is passed to `cluster`."""
    if customers is None:
        return Segmented(None)
    measures = [name for name in _MEASURES if name in customers.columns]
    varying = [name for name in measures if customers[name].drop_nulls().n_unique() > 1]
    found = None
    if varying and (k or len(customers) >= _FEWEST_CUSTOMERS):
        table = for_user(customers.select("customer", *measures), as_pandas)
        value = "monetary" if "monetary" in measures else None
        options: dict[str, Any] = {"columns": varying, "value": value, "like": like}
        if len(varying) == len(_MEASURES):
            options["weights"] = {"recency": _RECENCY_WEIGHT}
        fit = partial(cluster, table, method="kmeans", restarts=_RESTARTS, **options, **shared)
        wanted = k or (like.k if like else None)
        found = _as_asked(fit, wanted) if wanted else _most_telling(fit, customers)
    if found is None:
        note = Message("sales.no_segments", customers=len(customers), fewest=_FEWEST_CUSTOMERS)
        return Segmented(customers.with_columns(cluster=pl.lit(None, pl.Int32)), notes=[note])

    customers = customers.with_columns(cluster=pl.Series(found.labels))
    lineage = facts_of(found, in_full=False)[1].lineage
    segments = segments_of(customers, lineage.kept_names if lineage else {})
    notes = _shortfalls(segments, is_asked=bool(k or like))
    if lineage:
        notes += [lineage.summary, *lineage.news, Message("sales.names_kept")]
    model = named(found, {one.cluster: one.name for one in segments})
    return Segmented(customers, model, segments, notes)


def _as_asked(fit: Fit, k: int | range) -> Segmentation:
    """Fit so many segments: all large enough if that can be, or else as they come."""
    return _large_enough(fit, k) or fit(k=k)


def _most_telling(fit: Fit, customers: pl.DataFrame) -> Segmentation | None:
    """Take natural groups if there are any. Else add a segment only if it earns a new name."""
    best = _large_enough(fit, _USUAL_K)
    if best is None:
        return _large_enough(fit, 3) or _large_enough(fit, 2)
    if best.verdict == "clear":
        return best

    def kinds(found: Segmentation) -> int:
        labelled = customers.with_columns(cluster=pl.Series(found.labels))
        return len({one.kind for one in segments_of(labelled, {})})

    finer = (_large_enough(fit, k) for k in _USUAL_K if k > best.k)
    return max([best, *(found for found in finer if found)], key=kinds)


def _large_enough(fit: Fit, k: int | range) -> Segmentation | None:
    try:
        return fit(k=k, min_size=_LEAST_SHARE)
    except InputError:
        return None


def _shortfalls(segments: list[Segment], is_asked: bool) -> list[Message]:
    notes = []
    if len(segments) < _USUAL_K[0] and not is_asked:
        notes.append(Message("sales.fewer_segments", k=len(segments), least=_LEAST_SHARE))
    if small := [one.name for one in segments if one.share < _LEAST_SHARE]:
        notes.append(Message("sales.small_segments", names=small, least=_LEAST_SHARE))
    return notes
