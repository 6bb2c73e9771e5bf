"""What the explanations are given: a table, its groups, and a way to fit again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bateia.clustering.metric import Metric
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.workers import Workers
from bateia.tables.preparation import Prepared


class Grouping(NamedTuple):
    """Rows in the space where they were clustered, and their groups. Noise is labelled -1."""

    space: Floats
    labels: Codes


# Fits prepared rows without the listed matrix columns.
Refit = Callable[[Floats, Sequence[int], Workers], Grouping]


@dataclass(frozen=True)
class Study:
    table: Prepared
    grouping: Grouping
    metric: Metric
    refit: Refit
    seed: int

    @property
    def labels(self) -> Codes:
        return self.grouping.labels

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1
