"""What the pictures of groups are drawn from. All but a saved elbow needs the rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from bateia.facts.records import records
from bateia.runtime.arrays import Codes, Floats
from bateia.tables.preparing.features import NumericFeature


class Direction(NamedTuple):
    """A principal component, as an axis of the map."""

    share: float
    """Of the variance."""
    columns: list[tuple[str, bool | None]]
    """The columns that follow it most closely, and whether each rises along it, if a number."""


class Dots(NamedTuple):
    points: Floats
    labels: Codes


class OtherMap(NamedTuple):
    """The map's rows in other groups: at another `k`, or fitted `without` a column."""

    dots: Dots
    k: int
    without: str | None = None


class GroupMap(NamedTuple):
    dots: Dots
    centres: Floats
    axes: Sequence[NumericFeature | Direction]
    """With only one, the dots are spread at random along the other."""
    is_nudged: bool
    """Whether so many dots coincide that they were moved slightly apart."""
    others: list[OtherMap]
    refitted_rows: int

    @property
    def variance_shown(self) -> float:
        """The share of the variance that its principal components hold, if it has any."""
        return sum(axis.share for axis in self.axes if isinstance(axis, Direction))


class GroupTree(NamedTuple):
    """A hierarchy in SciPy's format, with the group of each leaf."""

    merges: Floats
    labels: Codes
    least_group: int
    method: str
    is_own: bool
    """Whether the groups were cut from this very tree."""


class Elbow(NamedTuple):
    """One method's `inertia` and `silhouette` at each `k`, and on how many rows, if it is known."""

    scores: list[dict[str, Any]]
    rows: int | None


def scored_elbow(candidates: pl.DataFrame | None, method: str, rows: int | None) -> Elbow | None:
    """Take the elbow from the candidates, if they have the three points that a bend needs."""
    own = [] if candidates is None else records(candidates.filter(method=method).sort("k"))
    return Elbow(own, rows) if len(own) > 2 else None


class Pictures(NamedTuple):
    map: GroupMap
    silhouettes: Floats
    silhouette_labels: Codes
    tree: GroupTree | None
