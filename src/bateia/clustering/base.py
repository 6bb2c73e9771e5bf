"""What every clustering method is given, and what it declares about itself."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from bateia.clustering.kmeans.starts import STARTS
from bateia.clustering.layout import MatrixLayout
from bateia.clustering.metric import METRICS, Metric
from bateia.clustering.mixture.forms import COVARIANCE_FORMS
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import Nearest, Predictor
from bateia.errors import InputError
from bateia.runtime.arguments import one_of, whole_number
from bateia.runtime.arrays import Floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.text import Message

# A method with its `FitConfig` filled in: it takes the rows and k.
Fitter = Callable[[Floats, int, Workers], Partition]


@dataclass(frozen=True)
class FitConfig:
    """All that a method needs besides the rows and k. Each method reads what concerns it."""

    init: str = "k-means++"
    restarts: int = 10
    max_iter: int = 300
    seed: int = 0
    metric: Metric = Metric()  # noqa: RUF009
    limits: Limits = Limits()  # noqa: RUF009
    tolerance: float = 1e-4
    """A start ends once the centres' squared moves sum to this share of the mean variance. The
    default is scikit-learn's."""
    breathing: bool = True
    """Whether k-means improves its best start, unless half of the starts found that optimum."""
    covariance: str = "auto"
    """The form of a mixture's covariances."""
    layout: MatrixLayout = MatrixLayout()  # noqa: RUF009
    start: Predictor | None = None
    """An earlier fit that a mixture carries on, in place of its own starts."""
    centers: Floats | None = None
    """Prepared centres that k-means starts from, once, when it is asked for as many groups."""
    least_share: float = 0.0
    """The share of the rows that the user wants in the smallest group, or 0 for any."""

    def __post_init__(self) -> None:
        one_of("init", self.init, STARTS)
        whole_number("restarts", self.restarts)
        whole_number("max_iter", self.max_iter)
        whole_number("seed", self.seed, at_least=0)
        one_of("covariance", self.covariance, ("auto", *COVARIANCE_FORMS))

    def without(self, columns: Iterable[int]) -> Self:
        """The configuration for a fit on the matrix without these columns."""
        dropped = list(columns)
        centers = None if self.centers is None else np.delete(self.centers, dropped, axis=1)
        return replace(self, layout=self.layout.without(dropped), centers=centers)

    @property
    def changed_starts(self) -> list[str]:
        """The settings of starts and iterations that are not at their defaults."""
        names = "init", "restarts", "max_iter"
        return [name for name in names if getattr(self, name) != getattr(FitConfig, name)]


@dataclass(frozen=True)
class Method:
    """A clustering method: how to fit it, and all that other code may ask about it."""

    name: str
    fit: Callable[[FitConfig, Floats, int, Workers], Partition]
    predictor: type[Predictor] = Nearest
    """The type of its partitions' predictors, which a model file may then hold."""
    metrics: tuple[str, ...] = METRICS
    rival_for: tuple[str, ...] = ()
    """The metrics under which `method="auto"` shows it among the candidates."""
    takes_k: bool = True
    """If not, it finds the number of groups itself: it is fitted once, and ignores k."""
    row_limit: str | None = None
    """The field of `Limits` past which it fits a sample, and only assigns the other rows."""
    uses_starts: bool = False
    """Whether `init`, `restarts` and `max_iter` have an effect."""
    rows_for_starts: int | None = None
    """Past this many rows, its starts are compared on a sample of this size."""
    uses_layout: bool = False
    """Whether it reads the `layout`, so that a fit on other columns needs another."""
    continues_by_lloyd: bool = False
    """Whether Lloyd's iterations can carry a fit on a sample on to all the rows."""
    makes_tree: bool = False
    """Whether its partitions have a `hierarchy`."""
    has_formula: bool = False
    """Whether its predictor is a few figures for each group, which SQL can hold, and not rows."""
    link_distances: Callable[[Floats, Workers], Floats] | None = None
    """Builds its tree, in SciPy's format, from a square matrix of distances, if it can."""

    def fitter(self, config: FitConfig) -> Fitter:
        """Bind the method to a configuration whose metric it takes."""
        self.require_metric(config.metric.name)
        return partial(self.fit, config)

    def require_metric(self, metric: str) -> None:
        if metric not in self.metrics:
            raise InputError(Message("groups.needs_euclidean", method=self.name, metric=metric))

    def require_k(self, k: int | range | None) -> None:
        if k is not None and not self.takes_k:
            raise InputError(Message("groups.takes_no_k", method=self.name))

    def sampling_note(self, sample: int, rows: int) -> Message:
        """Say that the method passed its row limit, and so saw only a sample."""
        return Message(
            "groups.method_sampled",
            method=self.name,
            sample=sample,
            rows=rows,
            limit=self.row_limit,
        )
