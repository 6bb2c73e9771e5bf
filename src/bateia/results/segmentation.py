"""The result of `bateia.cluster`."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from bateia.analysis.drift.comparing import compare_rows
from bateia.analysis.drift.watch import predict_and_watch
from bateia.analysis.fit import FitAnalysis
from bateia.analysis.groups import GroupAnalysis, gathered
from bateia.analysis.kmeans_steps import steps_of
from bateia.clustering.methods import METHODS, finds_its_own_k
from bateia.errors import InputError
from bateia.explanation.names.given_names import checked_names
from bateia.facts.groups import FitFacts, GroupFacts
from bateia.facts.kmeans_steps import StepFacts
from bateia.facts.outcomes.summary import led_by_outcomes
from bateia.models.groups import GroupModel
from bateia.models.scores.scorer import RowScorer
from bateia.results.base import Savable, set_command
from bateia.results.comparison import Comparison
from bateia.results.explanation import Explanation, kept
from bateia.results.kmeans_trace import KMeansTrace
from bateia.results.latest_notes import latest_notes
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.keywords import checked_keywords
from bateia.runtime.limits import Limits
from bateia.selection.structure.verdict import Verdict
from bateia.sql import model_sql
from bateia.tables.options import ReadOptions
from bateia.tables.reading.files import is_path
from bateia.text import Message, say

if TYPE_CHECKING:
    from bateia.plots.slide import Painter
    from bateia.report import View


class Segmentation(Explanation, Savable):
    """Rows sorted into groups, as `bateia.cluster` returns them.

    Figures are measured on the prepared matrix, on first use. Printing gives the headline.

    Examples:
        >>> found = bateia.cluster("examples/customers.csv")
        >>> found.k, found.method, found.verdict
        (4, 'kmeans', 'clear')
    """

    def __init__(
        self, groups: GroupAnalysis | GroupFacts, fit: FitAnalysis | FitFacts, as_pandas: bool
    ) -> None:
        super().__init__(groups, as_pandas)
        self._fit = fit
        self._steps: StepFacts | None = None

    def __repr__(self) -> str:
        return self._headline(are_steady=True)

    def _headline(self, are_steady: bool) -> str:
        if self.k > 1:
            is_partly = self.verdict == "clear" and not (are_steady and self._fit.all_apart)
            key = "headline.partly" if is_partly else f"headline.{self.verdict}"
        else:
            key = "headline.undivided" if finds_its_own_k(self.method) else "headline.whole"
        headline = say(key, k=self.k, rows=self._groups.rows)
        if ungrouped := self._groups.rows - sum(self._groups.sizes):
            headline = say("headline.ungrouped", headline=headline, rows=ungrouped)
        groups = self._groups
        own_names = groups.names if groups.outcomes and groups.has_own_names else None
        return led_by_outcomes(headline, groups.outcomes, groups.shares, own_names)

    @property
    def method(self) -> str:
        """The name of the method that made the groups. It is never "auto"."""
        return self._fit.method

    @property
    def covariance(self) -> str | None:
        """The form of a mixture's covariances, or None for latent classes and other methods."""
        return self._fit.covariance

    @property
    def verdict(self) -> Verdict:
        """Whether there are natural groups: "none", "weak" if they overlap, or "clear"."""
        return self._fit.verdict

    @property
    def agreement(self) -> float | None:
        """How far the best scored candidates agree with these groups, from 0 to 1.

        It is None unless `method="auto"`, or a list of methods, compared them.
        """
        return self._fit.agreement

    @property
    def close_call(self) -> bool:
        """Whether another seed might well choose other groups."""
        return self._fit.close_call

    @property
    def inertia(self) -> float:
        """The sum of squared distances from the rows to their groups' means, for any method."""
        return self._fit.inertia

    @property
    def medoids(self) -> Ints | None:
        """The position of the row that stands for each group. It is None for most methods."""
        medoids = self._fit.medoids
        return None if medoids is None else medoids.copy()

    @property
    def linkage(self) -> Floats | None:
        """A hierarchy's tree, in the format of `scipy.cluster.hierarchy`, or else None.

        Raises:
            InputError: If the model was saved before a tree that grows on demand was asked for.
        """
        fit = self._fit
        tree = fit.whole_linkage if isinstance(fit, FitAnalysis) else fit.linkage
        return kept(tree).copy() if METHODS[fit.method].makes_tree else None

    @property
    def centers(self) -> Any:
        """A table of each group's means and commonest categories, in the input's units."""
        return self._table(self._fit.centers)

    @property
    def candidates(self) -> Any:
        """A table of every `method` and `k` tried, with its scores.

        `smallest` is the smallest group's share of the rows. `support` is how far the best scored
        candidates agree with this one, and is blank where k was chosen in another way. With an
        outcome, or else a value, `separation` is the share of its variance between the groups.

        Raises:
            InputError: If the model was saved before this was computed.
        """
        return self._table(kept(self._fit.candidates))

    def rename(self, names: Mapping[int, str]) -> "Segmentation":
        """Give groups names of your own, which the page, the saved model and the server then use.

        Args:
            names: The new name for each group's number. The other groups keep theirs.

        Returns:
            A copy with those names. This segmentation is not changed.

        Raises:
            InputError: If there is no such group, a name is blank, or two names are equal.

        Examples:
            >>> found = bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2)
            >>> found.rename({0: "Small", 1: "Large"}).names
            ['Small', 'Large']
        """
        given = checked_names(names, self._groups.names)
        groups = self._groups.renamed(given) if given else self._groups
        result = Segmentation(groups, self._fit, self._as_pandas)
        asked = {group: str(name) for group, name in given.items()}
        set_command(result, f"{self._command}.rename({asked})")
        return result

    @checked_keywords
    def compare(
        self,
        data: Any,
        *,
        before: Any = None,
        id: str | None = None,
        **reading: Unpack[ReadOptions],
    ) -> Comparison:
        """Tell whether new rows have drifted, in which columns, and who changed group.

        Args:
            data: The new rows: a table, or a file or folder, which is read in batches.
            before: Earlier rows to compare with, in place of the fitted ones.
            id: The column that says who each row is, for `moves`. A loaded model keeps no ids, so
                it needs `before` too.
            **reading: How to read both files. What is not given is worked out from each.

                - `separator`: The character between fields, or "tab" or "space".
                - `decimal`: The decimal mark, "." or ",".
                - `encoding`: Any text encoding that Python knows, such as "latin-1".
                - `sheet`: A workbook's sheet, by name or by position from 1.
                - `header_row`: The header's line in the file, from 1, or "none".
                - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

        Returns:
            The changes. Printing them says whether to refit.

        Raises:
            InputError: If a table cannot be read or lacks a column, an id is blank or repeated, or
                the earlier ids are not at hand.

        Examples:
            >>> found = bateia.cluster({"x": [1, 2, 3, 8, 9] * 40}, k=2, method="kmeans")
            >>> found.compare({"x": [1, 8, 9, 8, 9] * 40}).drifted
            True
        """
        result = Comparison(compare_rows(self._groups, data, before, id, reading), self._as_pandas)
        words = [repr(str(data)) if is_path(data) else "data"]
        if before is not None:
            words.append(f"before={str(before)!r}" if is_path(before) else "before=before")
        words += [f"{name}={value!r}" for name, value in {"id": id, **reading}.items() if value]
        set_command(result, f"model.compare({', '.join(words)})")
        return result

    @checked_keywords
    def scores(self, data: Any = None, **reading: Unpack[ReadOptions]) -> Any:
        """Say how sure each row's group is, and how odd the row is. `notes` then says how.

        Args:
            data: New rows, as `predict` takes them. By default, the rows that were fitted.
            **reading: How to read a file. What is not given is worked out from it.

                - `separator`: The character between fields, or "tab" or "space".
                - `decimal`: The decimal mark, "." or ",".
                - `encoding`: Any text encoding that Python knows, such as "latin-1".
                - `sheet`: A workbook's sheet, by name or by position from 1.
                - `header_row`: The header's line in the file, from 1, or "none".
                - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

        Returns:
            A table with a row for each input row: its `cluster`, that group's `name` and
            `probability`, and the nearest other group as `runner_up`. `outlier_score` is the share
            of the fitted rows that are less odd, and `odd_column` is where the row is oddest.

        Raises:
            InputError: If the data cannot be read or lacks a column, or if there is none and the
                model was loaded from a file or fitted on Dask.

        Examples:
            >>> found = bateia.cluster({"x": [1, 2, 3, 8, 9], "y": [1, 2, 1, 8, 9]}, k=2)
            >>> found.scores({"x": 9, "y": 500})["odd_column"].to_list()
            ['y']
        """
        if data is None:
            table, latest_notes[self] = fitted_scores(self)
        else:
            table, latest_notes[self] = scorer_of(self).score_new(data, reading)
        return self._table(table)

    def cut(self, k: int | None = None, height: float | None = None) -> "Segmentation":
        """Cut the same hierarchy somewhere else. Give one of the two arguments.

        Args:
            k: The number of groups.
            height: Make every merge up to this height, and no other.

        Returns:
            The new groups.

        Raises:
            InputError: If the method makes no tree, the model was loaded from a file, or there are
                too few different rows.

        Examples:
            >>> bateia.cluster({"x": [1, 2, 5, 6, 20]}, k=2, method="ward").cut(k=3).sizes
            [2, 2, 1]
        """
        fit = kept(self._fit if isinstance(self._fit, FitAnalysis) else None).cut(k, height)
        result = Segmentation(fit.groups(), fit, self._as_pandas)
        asked = f"k={k}" if height is None else f"height={height}"
        set_command(result, f"{self._command}.cut({asked})")
        return result

    def trace(self) -> KMeansTrace:
        """Follow k-means step by step, on a small table. Later reports show the steps too.

        It starts from the centres of `init`, or else from a start that leads to these groups.

        Returns:
            The centres, each row's group and the inertia at each iteration.

        Raises:
            InputError: If the method is not k-means, or the model was loaded or fitted on Dask.
            LimitError: If the table has more rows than `limits.trace_rows`.

        Examples:
            >>> found = bateia.cluster({"x": [1, 2, 3, 8, 9]}, init=[[1], [3]], scale="none")
            >>> found.trace().centers["x"].round(2).to_list()
            [1.0, 3.0, 1.5, 6.67, 2.0, 8.5]
        """
        if not isinstance(self._fit, FitAnalysis):
            raise InputError(Message("kmeans_steps.loaded"))
        self._steps = self._steps or steps_of(self._fit, self._analysis.inputs)
        return KMeansTrace(self._steps, self._as_pandas)

    def to_sql(self, table: str, dialect: str = "postgres") -> str:
        """Write the query that gives a database's rows their groups, as `predict` would.

        Args:
            table: The name of a table or view, such as "customers" or "sales.customers".
            dialect: The database: "postgres", "sqlite" or "duckdb".

        Returns:
            One SELECT of the table's columns and `cluster`. That is called `cluster_2` if the
            fitted table had the name.

        Raises:
            InputError: If the dialect is unknown, the extra `sql` is not installed, or the method
                is not k-means, a medoid method, bisecting or a mixture. `tree().to_sql` works for
                every method.

        Examples:
            >>> import sqlite3
            >>> found = bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2, method="kmeans")
            >>> database = sqlite3.connect(":memory:")
            >>> _ = database.execute("CREATE TABLE sales AS SELECT 10 AS x")
            >>> database.execute(found.to_sql("sales", "sqlite")).fetchall()
            [(10, 1)]
            >>> database.close()
        """
        return model_sql(self._groups.model, self.method, table, dialect)

    def to_dict(self) -> dict[str, Any]:
        """Compute every figure, as `bateia cluster --json` prints them.

        Returns:
            Strict JSON values, with None for a figure that a saved model lacks.

        Examples:
            >>> bateia.cluster({"x": [1, 2, 3, 8, 9]}, k=2).to_dict()["centers"]
            [{'x': 2.0}, {'x': 8.5}]
        """
        return gathered(FitFacts, self._fit, in_full=True).to_dict() | super().to_dict()

    def _predict(self, data: Any, reading: ReadOptions) -> tuple[Codes, list[Message]]:
        return predict_and_watch(self._groups, data, reading)

    def _page(self) -> "View":
        from bateia.analysis.pictures import pictures_of
        from bateia.report.groups import GroupsView

        facts, fit = facts_of(self, in_full=True)
        pictures = None
        if isinstance(self._fit, FitAnalysis):
            pictures = pictures_of(self._analysis, self._fit, facts)
        return GroupsView(
            headline_of(self, facts), self.notes, facts, fit, pictures, steps=self._steps
        )

    def _painter(self, kind: str) -> "Painter":
        from bateia.results.plotting import painter_of_groups

        return painter_of_groups(kind, self._groups, self._fit)

    def _state(self) -> dict[str, Any]:
        from bateia.store.groups import state_of_groups

        groups, fit = facts_of(self, in_full=False)
        return state_of_groups(groups, fit, command=self._command, as_pandas=self._as_pandas)


def facts_of(result: Segmentation, in_full: bool) -> tuple[GroupFacts, FitFacts]:
    """Give the facts that the command line, the page and the store read.

    Unless `in_full`, no costly figure is worked out.
    """
    groups, fit = result._groups, result._fit  # noqa: SLF001
    return gathered(GroupFacts, groups, in_full), gathered(FitFacts, fit, in_full)


def named(result: Segmentation, names: Mapping[int, Message]) -> Segmentation:
    """Give a copy whose groups have these names, which are worded in the reader's language."""
    return Segmentation(result._groups.renamed(names), result._fit, result._as_pandas)  # noqa: SLF001


def unexplained(result: Segmentation) -> Segmentation:
    """Give a copy of a new fit that skips importance, stability and the rule tree."""
    groups = replace(result._analysis, explains=False)  # noqa: SLF001
    return Segmentation(groups, result._fit, result._as_pandas)  # noqa: SLF001


def headline_of(result: Segmentation, facts: GroupFacts) -> str:
    """Give the headline of a view that shows stability, which `repr` does not work out."""
    return result._headline(are_steady=not facts.shaky)  # noqa: SLF001


def model_of(result: Segmentation) -> GroupModel:
    """Give the model alone, which is all that a request to the server needs."""
    return result._groups.model  # noqa: SLF001


def scorer_of(result: Segmentation) -> RowScorer:
    """Give what scores rows, with the groups' names in the current language."""
    basis = result._fit.score_basis  # noqa: SLF001
    return RowScorer(model_of(result), basis, result.names, result.sizes, result.inertia)


def fitted_scores(result: Segmentation) -> tuple[pl.DataFrame, list[Message]]:
    """Give the scores of the rows that were fitted, and the notes on them."""
    fit, scorer = result._fit, scorer_of(result)  # noqa: SLF001
    if not isinstance(fit, FitAnalysis):
        raise InputError(Message("row_scores.needs_data"))
    table, _, blank_rows = scorer.score(*fit.scores.input_rows())
    return table, scorer.notes(blank_rows)


def restore_segmentation(
    state: dict[str, Any], threads: int | None, limits: Limits
) -> Segmentation:
    """Build the segmentation that a model file holds."""
    from bateia.store.groups import groups_of_state

    groups, fit = groups_of_state(state, threads, limits)
    as_pandas = state["figures"]["as_pandas"] and find_spec("pandas") is not None
    result = Segmentation(groups, fit, as_pandas)
    set_command(result, state["figures"]["command"])
    result.to_dict()  # a fault shows now, not in the middle of later work
    return result
