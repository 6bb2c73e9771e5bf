"""The result of `bateia.explain`, and the half of a segmentation that knows no method."""

from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

import numpy as np
import polars as pl

from bateia.analysis.groups import GroupAnalysis, gathered
from bateia.errors import InputError
from bateia.facts.group_tables import importance_table, preparation_table, stability_table
from bateia.facts.groups import GroupFacts
from bateia.facts.outcomes.summary import led_by_outcomes
from bateia.models.groups import Why
from bateia.plots import GROUP_KINDS
from bateia.results.base import Plottable, Reportable
from bateia.results.latest_notes import latest_notes
from bateia.results.notebook.answers import DisplayedWhy
from bateia.results.rule_tree import RuleTree
from bateia.runtime.arrays import Codes, Ints
from bateia.runtime.keywords import checked_keywords
from bateia.tables.options import ReadOptions
from bateia.tables.reading.frames import for_user, is_pandas_column
from bateia.text import Message, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bateia.plots.slide import Painter
    from bateia.report import View

Known = TypeVar("Known")


class Explanation(Reportable, Plottable):
    """Groups, and what there is to say about them, as `bateia.explain` returns them.

    Each figure is computed on first use. Tables are pandas if the data was, and else Polars.

    Examples:
        >>> from sklearn.cluster import KMeans
        >>> bateia.explain([[1, 1], [1, 2], [8, 8], [9, 8], [9, 9]], KMeans(2)).sizes
        [3, 2]
    """

    _kinds_of_plot = GROUP_KINDS
    _are_existing = False

    def __init__(self, groups: GroupAnalysis | GroupFacts, as_pandas: bool) -> None:
        self._groups = groups
        self._as_pandas = as_pandas

    def __repr__(self) -> str:
        headline = say("explain.headline", k=self.k, rows=self._groups.rows)
        return led_by_outcomes(headline, self._groups.outcomes, self._groups.shares)

    @property
    def k(self) -> int:
        """The number of groups."""
        return len(self._groups.sizes)

    @property
    def labels(self) -> Ints:
        """Each input row's group, in input order, or -1 for a row in no group.

        Group 0 is the largest, unless the numbers are those of a model that was already fitted.

        Raises:
            InputError: If the model was loaded from a file, which keeps no rows.
        """
        return self._analysis.inputs.all_rows.labels().astype(np.int64)

    @property
    def sizes(self) -> list[int]:
        """The number of rows in each group."""
        return list(self._groups.sizes)

    @property
    def silhouette(self) -> float:
        """How much nearer rows are to their own group than to the next, from -1 to 1."""
        return self._groups.silhouette

    @property
    def silhouette_interval(self) -> tuple[float, float] | None:
        """A 95% interval if the silhouette was sampled, and None if it is exact."""
        return self._groups.silhouette_interval

    @property
    def names(self) -> list[str]:
        """A short description of each group. No two are equal."""
        return [str(name) for name in self._groups.names]

    @property
    def preparation(self) -> Any:
        """A table of every input `column`, with its `role` and the `action` taken."""
        return self._table(preparation_table(self._groups.model.preparation))

    @property
    def notes(self) -> list[str]:
        """Sentences on whatever was skipped, filled in, merged or sampled.

        They cover the fit, and this thread's last `predict`, or `why` of a new row.
        """
        of_prediction = [Message("predict.note", note=note) for note in latest_notes[self]]
        return list(map(str, self._groups.fit_notes + self._groups.own_notes + of_prediction))

    def importance(self) -> Any:
        """Measure what each feature does for the groups, by dropping it and fitting again.

        Returns:
            A table with a row for each `feature`. `importance` is 1 minus the adjusted Rand index
            between the two groupings, to be read against `noise`, the same for mere resampling.
            `impact` is the silhouette with the feature minus the silhouette without it, and
            `impact_full` measures both with every feature. `explained` is the share of the prepared
            column's variance that lies between groups. Columns that correlate share a `group`, and
            `group_importance` drops them together. `reading` says it in words. Where silhouettes
            are sampled, `impact_low` and `impact_high` bound a 95% interval. Past 40 features,
            only those that could matter are refitted, and `estimated` marks the others.

        Raises:
            InputError: If the model was saved before this was computed.

        Examples:
            >>> found = bateia.cluster({"x": [1, 2, 1, 9, 8, 9], "y": [1, 2, 3, 1, 2, 3]}, k=2)
            >>> found.importance()["feature"].to_list()
            ['x', 'y']
        """
        is_sampled = self.silhouette_interval is not None
        return self._table(importance_table(kept(self._groups.importance), is_sampled))

    def profiles(self) -> Any:
        """Describe each group against the whole table, column by column.

        Returns:
            A table with each group's median, or share of a `category`, as `value`, beside
            `overall`. `effect` is the difference of means in standard deviations, on the scale that
            the fit used. Columns that were left out of the fit are described too, as they are, with
            `used` false. Where `is_date`, values are days since 1970. Ordered answers have their
            steps as values, and those in words as `answer` and `overall_answer`. Where `is_option`,
            the `category` is a tick box. `mean` and `overall_mean` are the means, and `summary`
            says which figure the views show: "median", "mean" or "share".

        Examples:
            >>> found = bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2)
            >>> found.profiles()["value"].to_list()
            [2.0, 8.5]
        """
        return self._table(self._groups.profiles)

    def outcomes(self) -> Any:
        """Give each group's rate or mean of the columns that `outcome` and `value` named.

        Returns:
            A table with a row for each `cluster` and `column`. `value` is the rate of a `category`,
            or else a mean. `low` and `high` bound its 95% interval, `overall` is the figure for all
            rows, and `rows` counts those that are not blank. An outcome with two values has one row
            a group: for 1, true or yes, or else for the rarer value. More values have a row each.
            The column that `value` named also has each group's `total`, and its `share` of all.

        Raises:
            InputError: If neither an outcome nor a value was named.

        Examples:
            >>> table = {"x": [1, 2, 3, 4, 8, 9], "left": ["no", "no", "no", "yes", "yes", "yes"]}
            >>> bateia.cluster(table, k=2, outcome="left").outcomes()["value"].to_list()
            [0.25, 1.0]
        """
        if self._groups.outcomes is None:
            raise InputError(Message("outcome.none"))
        return self._table(self._groups.outcomes.table)

    def tree(self) -> RuleTree:
        """Find threshold rules that reproduce the groups, at most two a group on average.

        Returns:
            The rules, which can also predict.

        Raises:
            InputError: If the model was saved before this was computed.

        Examples:
            >>> bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).tree().agreement
            1.0
        """
        return RuleTree(kept(self._groups.rule_set), self._groups.model, self._as_pandas)

    def stability(self) -> Any:
        """Measure how well each group comes back when the rows are drawn again.

        Returns:
            A table with each `cluster`'s mean `jaccard` overlap with its likeness in refits on
            bootstrap samples, and a `reading` in words.

        Raises:
            InputError: If the model was saved before this was computed.

        Examples:
            >>> found = bateia.cluster({"x": [1, 2, 3, 18, 19, 20] * 5}, k=2)
            >>> found.stability()["jaccard"].to_list()
            [1.0, 1.0]
        """
        return self._table(stability_table(kept(self._groups.stability)))

    def why(self, row: int | Mapping[Any, Any]) -> Why:
        """Say why a row is in its group, and what would move it to the next.

        Args:
            row: An input row's position, from 0, or a new row, as a dictionary or a pandas Series.

        Returns:
            The row's group and runner-up, with each column's part in the choice.

        Raises:
            InputError: If there is no such row, it is in no group, or it lacks a column.

        Examples:
            >>> why = bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).why({"x": 4})
            >>> why.cluster, why.counterfactual
            (0, {'x': 6})
        """
        model, count = self._groups.model, self._groups.rows
        if isinstance(row, Mapping) or is_pandas_column(row):
            values, latest_notes[self] = model.read([dict(row)], {})  # type: ignore[arg-type]
            rows, labels = model.place(values)
            return DisplayedWhy.of(model.why(values, rows[0], int(labels[0])))
        if not isinstance(row, Integral) or not -count <= int(row) < count:
            raise InputError(Message("explain.no_such_row", row=row, last=count - 1))
        return DisplayedWhy.of(model.why(*self._analysis.inputs.all_rows.row(int(row) % count)))

    @checked_keywords
    def predict(self, data: Any, **reading: Unpack[ReadOptions]) -> Ints:
        """Give new rows their groups. What was filled in or looks odd is added to `notes`.

        Args:
            data: A file, a table, records or one row as a dictionary. Columns are matched by name,
                or by position in an array.
            **reading: How to read a file. What is not given is worked out from it.

                - `separator`: The character between fields, or "tab" or "space".
                - `decimal`: The decimal mark, "." or ",".
                - `encoding`: Any text encoding that Python knows, such as "latin-1".
                - `sheet`: A workbook's sheet, by name or by position from 1.
                - `header_row`: The header's line in the file, from 1, or "none".
                - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

        Returns:
            Each row's group, or -1 for a row in no group.

        Raises:
            InputError: If the data cannot be read or lacks a column, or the model cannot predict.

        Examples:
            >>> bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).predict({"x": [10, 0]}).tolist()
            [1, 0]
        """
        labels, latest_notes[self] = self._predict(data, reading)
        return labels.astype(np.int64)

    def plot(self, kind: str = "map", ax: "Axes | None" = None) -> "Axes":
        """Draw the groups with Matplotlib, ready for a slide.

        Args:
            kind: "map" of the rows, "profiles" of the groups, "importance" of the columns,
                "silhouette", "dendrogram", "elbow", or "outcomes", which draws the first outcome.
            ax: The axes to draw on. By default, those of a new figure.

        Returns:
            The axes. `ax.figure.savefig(path)` writes them to a file.

        Raises:
            InputError: If the extra `plot` is not installed, or the kind does not apply. A loaded
                model has no rows for a map, and groups that were made elsewhere have no elbow.

        Examples:
            >>> bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).plot("map").get_xlabel()
            'x'
        """
        return self._plot(kind, ax)

    def to_dict(self) -> dict[str, Any]:
        """Compute every figure.

        Returns:
            Strict JSON values, with None for a figure that a saved model lacks.

        Examples:
            >>> bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).to_dict()["sizes"]
            [3, 2]
        """
        return gathered(GroupFacts, self._groups, in_full=True).to_dict() | {"notes": self.notes}

    def _predict(self, data: Any, reading: ReadOptions) -> tuple[Codes, list[Message]]:
        return self._groups.model.predict(data, reading)

    @property
    def _analysis(self) -> GroupAnalysis:
        return kept(self._groups if isinstance(self._groups, GroupAnalysis) else None)

    def _view(self, in_full: bool) -> "View":
        from bateia.report.groups import GroupsOutline

        if in_full:
            return self._page()
        return GroupsOutline(repr(self), self.names, self.sizes, self._groups.shares)

    def _page(self) -> "View":
        from bateia.analysis.pictures import pictures_of
        from bateia.report.groups import GroupsView

        facts = gathered(GroupFacts, self._groups, in_full=True)
        pictures = pictures_of(self._analysis, None, facts)
        return GroupsView(repr(self), self.notes, facts, None, pictures, self._are_existing)

    def _painter(self, kind: str) -> "Painter":
        from bateia.results.plotting import painter_of_groups

        return painter_of_groups(kind, self._groups, None)

    def _table(self, table: pl.DataFrame) -> Any:
        return for_user(table.clone(), self._as_pandas)


def kept(figure: Known | None) -> Known:
    """Give a figure, or the error for one that a saved model lacks."""
    if figure is None:
        raise InputError(Message("store.needs_rows"))
    return figure
