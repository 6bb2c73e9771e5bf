"""The result of `tree()`."""

from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from bateia.explanation.trees.tree import ThresholdRules
from bateia.facts.group_tables import tree_as_json, tree_table
from bateia.models.groups import GroupModel
from bateia.results.notebook.display import Displayed
from bateia.runtime.arrays import Ints
from bateia.runtime.keywords import checked_keywords
from bateia.sql import tree_sql
from bateia.tables.options import ReadOptions
from bateia.tables.reading.frames import for_user

if TYPE_CHECKING:
    from bateia.report.glances import Glance


class RuleTree(Displayed):
    """Threshold rules that imitate the groups, as `tree` returns them. A row meets exactly one."""

    def __init__(self, rules: ThresholdRules, model: GroupModel, as_pandas: bool) -> None:
        self._rules = rules
        self._model = model
        self._as_pandas = as_pandas

    def __repr__(self) -> str:
        return str(self._rules.summary)

    @property
    def agreement(self) -> float:
        """The share of the fitted rows that the rules put in their own group.

        Rows in no group do not count, and the rules give every row a group.
        """
        return self._rules.agreement

    @property
    def rules(self) -> Any:
        """A table of each `rule`, its `cluster` and the number of `rows` that meet it.

        `coverage` is the share of the group that meets the rule, and `precision` the share of the
        rows that meet it that are in the group.
        """
        return for_user(tree_table(self._rules, self._model.preparation), self._as_pandas)

    @checked_keywords
    def predict(self, data: Any, **reading: Unpack[ReadOptions]) -> Ints:
        """Give new rows their groups by the rules.

        Args:
            data: The rows, as `Segmentation.predict` takes them.
            **reading: How to read a file. What is not given is worked out from it.

                - `separator`: The character between fields, or "tab" or "space".
                - `decimal`: The decimal mark, "." or ",".
                - `encoding`: Any text encoding that Python knows, such as "latin-1".
                - `sheet`: A workbook's sheet, by name or by position from 1.
                - `header_row`: The header's line in the file, from 1, or "none".
                - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

        Returns:
            Each row's group.

        Raises:
            InputError: If the data cannot be read, or lacks a column.

        Examples:
            >>> tree = bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).tree()
            >>> tree.predict({"x": [10, 0]}).tolist()
            [1, 0]
        """
        values, _ = self._model.read(data, reading)
        return self._rules.assign(values, self._model.preparation.features).astype(np.int64)

    def to_sql(self, table: str, dialect: str = "postgres") -> str:
        """Write the query that gives a database's rows their groups by the rules.

        Args:
            table: The name of a table or view, such as "customers" or "sales.customers".
            dialect: The database: "postgres", "sqlite" or "duckdb".

        Returns:
            One SELECT of the table's columns and `cluster`. That is called `cluster_2` if the
            fitted table had the name.

        Raises:
            InputError: If the dialect is unknown, or the extra `sql` is not installed.

        Examples:
            >>> tree = bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2, method="ward").tree()
            >>> tree.to_sql("sales").splitlines()[-1]
            'FROM "sales" AS bateia_row'
        """
        return tree_sql(self._rules, self._model, table, dialect)

    def to_dict(self) -> dict[str, Any]:
        """Describe the tree in JSON values.

        Returns:
            Its `agreement`, its `rules`, and the algorithm that it was `grown_by`.

        Examples:
            >>> len(bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).tree().to_dict()["rules"])
            2
        """
        return tree_as_json(self._rules, self._model.preparation)

    def _glance(self) -> "Glance":
        from bateia.report.glances import of_rule_tree

        return of_rule_tree(self._rules, self._model.preparation)
