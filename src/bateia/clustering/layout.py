"""What the columns of a prepared matrix stand for, for methods that model each kind its own way."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Self

from bateia.tables.preparing.features import CategoryFeature, Feature, TickBoxFeature
from bateia.tables.preparing.scaling import DUMMY_HEIGHT


@dataclass(frozen=True)
class Variable:
    """One input column, or one tick box, which takes `width` consecutive columns of the matrix."""

    kind: Literal["number", "two-valued", "category"] = "number"
    width: int = 1
    weight: float = 1.0


@dataclass(frozen=True)
class MatrixLayout:
    """The variables of a matrix, in order. With none, every column is a number of weight 1."""

    variables: tuple[Variable, ...] = ()

    @classmethod
    def of(cls, features: Iterable[Feature]) -> Self:
        """The layout of the matrix that these features make."""
        return cls(tuple(variable for one in features for variable in _variables(one)))

    def placed(self, width: int) -> Iterator[tuple[Variable, range]]:
        """Each variable of a matrix of `width` columns, and the columns that it takes."""
        variables = self.variables or (Variable(),) * width
        if sum(variable.width for variable in variables) != width:
            raise ValueError("the layout is that of another matrix")
        start = 0
        for variable in variables:
            yield variable, range(start, start + variable.width)
            start += variable.width

    def without(self, columns: Iterable[int]) -> Self:
        """The layout once these matrix columns, which make up whole variables, are deleted."""
        dropped = set(columns)
        placed = self.placed(sum(variable.width for variable in self.variables))
        return type(self)(tuple(variable for variable, own in placed if own.start not in dropped))


def _variables(feature: Feature) -> list[Variable]:
    if isinstance(feature, TickBoxFeature):
        # Each option counts in a likelihood for as little as it does in a distance.
        share = min(1.0, feature.tick / DUMMY_HEIGHT) ** 2
        return [Variable("two-valued", 1, feature.weight * share)] * feature.width
    if isinstance(feature, CategoryFeature):
        return [Variable("category", feature.width, feature.weight)]
    return [Variable("two-valued" if feature.scaling.two_valued else "number", 1, feature.weight)]
