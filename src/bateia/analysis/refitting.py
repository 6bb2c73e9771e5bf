"""Making a new fit continue an earlier one: the same groups get the same numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from bateia.clustering.base import FitConfig
from bateia.clustering.partition import Partition, group_sizes
from bateia.clustering.predictors import NO_GROUP
from bateia.clustering.quality.matching import Matching
from bateia.errors import InputError
from bateia.facts.groups import GroupFacts
from bateia.facts.lineage import Lineage
from bateia.models.groups import GroupModel
from bateia.runtime.arrays import Codes
from bateia.runtime.workers import Workers
from bateia.selection.carrying_on import carried_on
from bateia.selection.choice import SelectedFit
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Prepared
from bateia.tables.spelling import folded
from bateia.tables.surveys.order import AnswerOrder
from bateia.text import Message


def following(
    earlier: GroupFacts,
    choice: SelectedFit,
    table: Prepared,
    config: FitConfig,
    least_rows: int,
    workers: Workers,
) -> tuple[SelectedFit, Lineage]:
    """Number the chosen groups as the earlier model does, and tell how they differ from its own.

    The earlier model labels the new rows twice: as they are, and scaled as the new table is. The
    second counts only if more groups match by it, as after a change of currency or of dates.
    """
    values, notes = _as_the_model_reads(earlier.model, table)
    found = []
    for labels in _labellings(earlier.model, table, values):
        carried = carried_on(choice.partition, choice.method, config, table.rows, labels, workers)
        if carried is None or group_sizes(carried.labels).min() < least_rows:
            carried = choice.partition
        found.append(_Refit(carried, Matching(labels, carried.labels, earlier.shares)))
        if len(found[0].matching.partners) == min(earlier.k, choice.partition.k):
            break
    best = max(found, key=lambda one: len(one.matching.partners))
    if best is not found[0]:
        notes.append(Message("like.by_position"))
    if best.partition is not choice.partition:
        notes.append(Message("like.carried_on"))
    partition = best.partition.in_order(best.matching.order)
    partition = replace(partition, keeps_numbers=True, notes=(*partition.notes, *notes))
    matching = replace(best.matching, later=partition.labels)
    numbers = [matching.partners.get(group) for group in range(partition.k)]
    lineage = Lineage(
        earlier.names, numbers, matching.changes, matching.unmoved, earlier.has_own_names
    )
    return replace(choice, partition=partition), lineage


@dataclass(frozen=True)
class _Refit:
    partition: Partition
    matching: Matching


def _as_the_model_reads(model: GroupModel, table: Prepared) -> tuple[pl.DataFrame, list[Message]]:
    """Give the new rows in the earlier model's columns. One that the table lacks is blank."""
    typed = {folded(column.name): column for column in (*table.left_out, *table.values)}
    blank = pl.Series([None], dtype=pl.String).new_from_index(0, len(table.values))
    columns, lacking = {}, []
    for feature in model.preparation.features:
        column = typed.get(folded(feature.name))
        if column is None:
            lacking.append(feature.name)
            column = blank
        elif isinstance(order := table.answers.get(column.name), AnswerOrder):
            column = order.in_words(column)
        elif isinstance(feature, NumericFeature) and feature.is_date and column.dtype.is_numeric():
            column = column.floor().cast(pl.Int32).cast(pl.Date)
        columns[feature.name] = column
    if len(lacking) == len(columns):
        raise InputError(Message("like.no_columns", columns=lacking))
    notes = [Message("like.lacking", columns=lacking)] if lacking else []
    return model.read(pl.DataFrame(columns), {})[0], notes


def _rescaled(model: GroupModel, table: Prepared) -> GroupModel:
    """The earlier model, with each column of numbers scaled as it is in the new table."""
    new = {one.name: one for one in table.preparation.features if isinstance(one, NumericFeature)}
    features = [
        replace(new[one.name], weight=one.weight)
        if isinstance(one, NumericFeature) and one.name in new
        else one
        for one in model.preparation.features
    ]
    return replace(model, preparation=replace(model.preparation, features=features))


def _labellings(model: GroupModel, table: Prepared, values: pl.DataFrame) -> Iterator[Codes]:
    """Label the rows as they are, then rescaled. One unlike every fitted row gets no group."""
    rows, labels = model.place(values)
    are_far = model.are_far(values, rows, labels)
    yield np.where(are_far, np.int32(NO_GROUP), labels)
    model = _rescaled(model, table)
    rows, labels = model.place(values)
    # Where the bulk has moved, new shares alone shift the scale by more than a tight group's reach.
    if are_far.mean() <= 0.5:
        labels = np.where(model.are_far(values, rows, labels), np.int32(NO_GROUP), labels)
    yield labels
