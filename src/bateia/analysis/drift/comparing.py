"""New rows against the fitted ones, or against other earlier rows."""

from typing import Any, NamedTuple

import polars as pl

from bateia.analysis.drift.census import RowSource, bins_of, take_census
from bateia.analysis.drift.moves import Roster, RosterBuilder, moves_between
from bateia.analysis.drift.watch import fitted_census
from bateia.analysis.groups import GroupAnalysis
from bateia.errors import InputError
from bateia.facts.drift.changes import Census, drift_between
from bateia.facts.drift.comparison import ComparisonFacts
from bateia.facts.groups import GroupFacts
from bateia.models.drift.reference import Reference, reference_of
from bateia.models.groups import GroupModel
from bateia.tables.names import resolve
from bateia.tables.options import ReadOptions
from bateia.text import Message

# With fewer rows on either side, a shift of a whole standard deviation is often missed.
_TELLING_ROWS = 100


class _CountedTable(NamedTuple):
    census: Census
    roster: Roster | None
    notes: list[Message]


def compare_rows(
    groups: GroupAnalysis | GroupFacts, data: Any, before: Any, id: str | None, reading: ReadOptions
) -> ComparisonFacts:
    """Compare `data` with the rows `before`, or if those are None with the fitted ones."""
    model, fitted = groups.model, fitted_census(groups)
    if before is None:
        roster = None if id is None else _fitted_roster(groups, id)
        old = _CountedTable(fitted, roster, _reference_notes(groups))
    else:
        old = _count_earlier(before, model, fitted.columns, id, reading)
    source = RowSource(data, model, reading)
    new = _count(source, model, old.census.columns or _one_bin_each(model), id)

    features, names = model.preparation.features, groups.names
    drift = drift_between(old.census, new.census, features, names)
    since_fit = None if before is None else drift_between(fitted, new.census, features, names)
    moves = old.roster and new.roster and moves_between(old.roster, new.roster, len(names))
    notes = [moves.summary] if moves else []
    if since_fit and not fitted.columns:
        notes.append(Message("compare.old_model_with_rows"))
    elif since_fit and drift.drifted and not since_fit.drifted:
        notes.append(Message("compare.like_fitted"))
    if (fewest := min(old.census.rows, new.census.rows)) < _TELLING_ROWS:
        notes.append(Message("compare.few_rows", rows=fewest))
    if groups.shares != [size / groups.rows for size in groups.sizes]:
        notes.append(Message("compare.unweighted"))
    return ComparisonFacts(
        names=names,
        before=old.census,
        after=new.census,
        drift=drift,
        since_fit=since_fit,
        moves=moves,
        notes=notes + old.notes + new.notes,
    )


def _count(source: RowSource, model: GroupModel, bins: Reference, id: str | None) -> _CountedTable:
    if id is None:
        census, notes = take_census(source, model, bins)
        return _CountedTable(census, None, notes)
    ids = RosterBuilder(id)
    census, notes = take_census(source, model, bins, ids.see)
    roster = ids.roster(lambda see: source.visit(lambda cells, _: see(cells)))
    return _CountedTable(census, roster, notes)


def _count_earlier(
    before: Any, model: GroupModel, bins: Reference | None, id: str | None, reading: ReadOptions
) -> _CountedTable:
    """Count the earlier rows, and say in each note or error that it is about those."""
    try:
        source = RowSource(before, model, reading)
        # A model that keeps no reference has no bins, so these rows choose them.
        census, roster, notes = _count(source, model, bins or bins_of(source, model), id)
    except InputError as error:
        raise InputError(Message("compare.in_earlier", text=error.args[0])) from None
    return _CountedTable(
        census, roster, [Message("compare.in_earlier", text=note) for note in notes]
    )


def _one_bin_each(model: GroupModel) -> Reference:
    """Bins that serve only to count blanks, where there is nothing to compare columns with."""
    features = model.preparation.features
    return reference_of(features, pl.DataFrame(schema=[feature.name for feature in features]))


def _fitted_roster(groups: GroupAnalysis | GroupFacts, id: str) -> Roster:
    if not isinstance(groups, GroupAnalysis):
        raise InputError(Message("compare.needs_before"))
    table = groups.inputs.table
    column = resolve(id, [step.column for step in table.preparation.steps])
    if column not in table.ids.columns or len(table.ids) != groups.rows:
        raise InputError(Message("compare.ids_not_kept", column=column))
    ids = RosterBuilder(column)
    ids.see(table.ids, groups.inputs.all_rows.labels())
    try:
        return ids.roster(lambda see: see(table.ids))
    except InputError as error:
        raise InputError(Message("compare.in_fitted", text=error.args[0])) from None


def _reference_notes(groups: GroupAnalysis | GroupFacts) -> list[Message]:
    if not groups.reference:
        return [Message("compare.old_model")]
    if (sample := groups.reference[0].rows) < groups.rows:
        return [Message("compare.sampled", sample=sample, rows=groups.rows)]
    return []
