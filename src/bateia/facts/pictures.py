"""What the pictures of groups are drawn from. A saved model has none of it, as it keeps no rows."""

from collections.abc import Sequence
from typing import NamedTuple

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


class GroupTree(NamedTuple):
    """A hierarchy in SciPy's format, with the group of each leaf."""

    merges: Floats
    labels: Codes
    least_group: int
    method: str
    is_own: bool
    """Whether the groups were cut from this very tree."""


class Pictures(NamedTuple):
    map: GroupMap
    silhouettes: Floats
    silhouette_labels: Codes
    tree: GroupTree | None
