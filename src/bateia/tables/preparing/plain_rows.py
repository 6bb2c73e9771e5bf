"""A quick way into the matrix for a few rows, as a server gets them, that need no reading."""

from typing import Any

import numpy as np

from bateia.runtime.arrays import Floats
from bateia.tables.preparing.features import CategoryFeature, NumericFeature, TickBoxFeature
from bateia.tables.preparing.preparation import Preparation
from bateia.tables.preparing.scaling import standardize

# A judgement: for more rows, a table's fixed cost matters little beside a loop in Python.
_MOST_ROWS = 200


class PlainRows:
    """Prepares a few plain records without building a table, to the same bits as a table gets."""

    def __init__(self, preparation: Preparation) -> None:
        features, columns = preparation.features, preparation.matrix_columns()
        self._known = {step.column for step in preparation.steps}
        self._needs_table = preparation.centering is not None or any(
            isinstance(one, TickBoxFeature) for one in features
        )
        self._width = preparation.width
        self._numbers = [one for one in features if isinstance(one, NumericFeature)]
        self._places = np.array([columns[feature.name].start for feature in self._numbers], int)
        self._dummies = [
            (one.name, dict(zip(one.categories, columns[one.name], strict=True)), one.height)
            for one in features
            if isinstance(one, CategoryFeature)
        ]
        settings = [
            (one.scaling.center, one.scaling.spread, one.scaling.clip or np.inf, one.weight)
            for one in self._numbers
        ]
        self._centers, self._spreads, self._clips, self._weights = np.reshape(settings, (-1, 4)).T
        self._reshaped = [at for at, one in enumerate(self._numbers) if one.scaling.log_unit]

    def matrix(self, data: Any) -> Floats | None:
        """Prepare the rows, or give None unless all hold numbers in range and known categories."""
        if self._needs_table or not (isinstance(data, list) and 0 < len(data) <= _MOST_ROWS):
            return None
        matrix, numbers = np.zeros((len(data), self._width)), []
        for at, row in enumerate(data):
            if not (isinstance(row, dict) and row.keys() <= self._known):
                return None
            for feature in self._numbers:
                cell: Any = row.get(feature.name)
                if feature.answers:
                    cell = feature.answers.step(cell) if isinstance(cell, str) else None
                if (
                    type(cell) not in (int, float)
                    or feature.is_date
                    or feature.is_percent
                    or not feature.low <= cell <= feature.high
                ):
                    return None
                numbers.append(cell)
            for name, places, height in self._dummies:
                if not isinstance(cell := row.get(name), str) or cell not in places:
                    return None
                matrix[at, places[cell]] = height
        values = np.array(numbers, float).reshape(len(data), -1)
        for at in self._reshaped:
            values[:, at] = self._numbers[at].scaling.reshape(values[:, at])
        scores = standardize(values, self._centers, self._spreads, self._clips)
        matrix[:, self._places] = scores * self._weights
        return matrix
