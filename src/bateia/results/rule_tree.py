"""The result of `tree()`."""

from typing import Any, Unpack

import numpy as np
import polars as pl

from bateia.explanation.tree import ThresholdRules, in_words
from bateia.results.model import Model
from bateia.runtime.arrays import Ints
from bateia.runtime.keywords import checked_keywords
from bateia.tables.options import ReadOptions
from bateia.tables.reading.frames import for_user
from bateia.text import say


class RuleTree:
    """Threshold rules that imitate the groups. Every row meets exactly one."""

    def __init__(self, rules: ThresholdRules, model: Model, as_pandas: bool) -> None:
        self._rules, self._model, self._as_pandas = rules, model, as_pandas

    def __repr__(self) -> str:
        return say("explain.tree", rules=len(self._rules.rules), agreement=self.agreement)

    @property
    def agreement(self) -> float:
        """The share of the fitted rows that the rules put in their own group."""
        return self._rules.agreement

    @property
    def rules(self) -> Any:
        """`coverage` is the share of the group that meets the rule, and `precision` the share
        of the `rows` that meet it that are in the group."""
        return for_user(self._frame(), self._as_pandas)

    @checked_keywords
    def predict(self, data: Any, **reading: Unpack[ReadOptions]) -> Ints:
        """The groups that the rules give."""
        values, _ = self._model.read(data, reading)
        return self._rules.assign(values, self._model.preparation.features).astype(np.int64)

    def to_dict(self) -> dict[str, Any]:
        rules = self._frame().to_dicts()
        return {"agreement": self.agreement, "grown_by": self._rules.grown_by, "rules": rules}

    def _frame(self) -> pl.DataFrame:
        features = self._model.preparation.features
        rows = [
            (rule.cluster, str(in_words(rule, features)), rule.rows, rule.coverage, rule.precision)
            for rule in self._rules.rules
        ]
        return pl.DataFrame(
            rows, ["cluster", "rule", "rows", "coverage", "precision"], orient="row"
        )
