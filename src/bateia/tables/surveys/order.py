"""The order of a column's answers. Plain data, replayed on new rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from bateia.tables.surveys.wording import is_no_answer, spelling_of


@dataclass(frozen=True)
class AnswerOrder:
    """Turns answers into step numbers, and numbers back into the column's own words."""

    scale: str
    """The name of a scale in the data file, or "bands", "numbered", "typed" or "given"."""
    words: tuple[str, ...]
    """The answers that the column holds, from the lowest."""
    spellings: tuple[str, ...]
    """Every answer that has a step, even if the column does not hold it."""
    steps: tuple[float, ...]
    """The step of each spelling."""

    @classmethod
    def of(cls, scale: str, steps: Mapping[str, float], answers: list[str]) -> Self:
        """Make the order of `answers`. Of those on one step, the first speaks for it."""
        words = {steps[key]: one for one in answers[::-1] if (key := spelling_of(one)) in steps}
        ranked = tuple(" ".join(words[step].split()) for step in sorted(words))
        return cls(scale, ranked, tuple(steps), tuple(map(float, steps.values())))

    @cached_property
    def _steps(self) -> dict[str, float]:
        return dict(zip(self.spellings, self.steps, strict=True))

    @cached_property
    def held(self) -> np.ndarray:
        """The step of each of `words`."""
        return np.array([self.step(word) for word in self.words], float)

    @property
    def is_the_users_own(self) -> bool:
        """Whether the order was given with the table, and cannot be told from the words."""
        return self.scale in ("given", "typed")

    def step(self, answer: str) -> float | None:
        return self._steps.get(spelling_of(answer))

    def numbers(self, text: pl.Series) -> tuple[pl.Series, list[str]]:
        """Give each cell's step or a blank, and the answers that are outside the order."""
        steps = {cell: self.step(cell) for cell in text.drop_nulls().unique().sort()}
        outside = [cell for cell, step in steps.items() if step is None and not is_no_answer(cell)]
        numbers = text.replace_strict(steps, default=None, return_dtype=pl.Float64)
        return numbers.cast(pl.Float64), outside

    def position(self, value: float) -> int:
        """Find the nearest of `words` to a number, or the lower of two as near."""
        return int(np.abs(self.held - value).argmin())

    def word(self, value: float) -> str:
        return self.words[self.position(value)]

    def in_words(self, values: pl.Series) -> pl.Series:
        """Give the nearest answer to each of a few numbers."""
        words = [None if value is None else self.word(value) for value in values.fill_nan(None)]
        return pl.Series(values.name, words, pl.String)
