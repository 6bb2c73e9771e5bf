"""What is shown of the steps of k-means."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bateia.facts.pictures import GroupMap
from bateia.facts.records import records
from bateia.runtime.arrays import Codes, Ints
from bateia.text import Message, say
from bateia.text.figures import figure

# Judgements of what a line has room for, and of the digits that a hand calculation keeps.
_ROWS_LISTED = 15
_COLUMNS_LISTED = 6
_DIGITS = 4


class Iteration(NamedTuple):
    """The centres in the input's units, and what came of giving each row the nearest of them."""

    centers: pl.DataFrame
    labels: Codes
    inertia: float
    moved: int | None
    """How many rows changed group. The first iteration has None."""
    map: GroupMap

    @property
    def sizes(self) -> list[int]:
        return [int(size) for size in np.bincount(self.labels, minlength=len(self.centers))]

    @property
    def places(self) -> list[str]:
        """Each centre as a point, such as "(1.5; 2)"."""
        return [_point([_written(cell) for cell in row]) for row in self.centers.rows()]

    @property
    def written_inertia(self) -> str:
        return _written(self.inertia)


@dataclass(frozen=True)
class StepFacts:
    """The iterations of one start, with the groups numbered as in the result."""

    iterations: list[Iteration]
    positions: Ints
    """Where each labelled row is in the input."""
    notes: list[Message]

    @property
    def headline(self) -> str:
        last = self.iterations[-1]
        key = "kmeans_steps.settled" if last.moved == 0 else "kmeans_steps.stopped"
        return say(key, count=len(self.iterations), inertia=last.written_inertia)

    @property
    def legend(self) -> str:
        """How to read a centre and a row's number."""
        return say("kmeans_steps.key", columns=_point(self.iterations[0].centers.columns))

    @property
    def table(self) -> pl.DataFrame:
        rows = [(number, one.inertia, one.moved) for number, one in self.numbered]
        schema = {"iteration": pl.Int64, "inertia": pl.Float64, "moved": pl.Int64}
        return pl.DataFrame(rows, schema, orient="row")

    @property
    def centers(self) -> pl.DataFrame:
        centers = pl.concat(one.centers for one in self.iterations)
        added = self._by_iteration("cluster", np.arange(len(self.iterations[0].centers)))
        for name in added.columns:
            free = name
            while free in centers.columns:
                free += "_2"
            added = added.rename({name: free})
        return added.hstack(centers)

    @property
    def labels(self) -> pl.DataFrame:
        labels = np.concatenate([one.labels for one in self.iterations]).astype(np.int64)
        return self._by_iteration("row", self.positions).with_columns(cluster=labels)

    @property
    def numbered(self) -> list[tuple[int, Iteration]]:
        return list(enumerate(self.iterations, start=1))

    def to_dict(self) -> dict[str, Any]:
        iterations = [
            {
                "iteration": number,
                "centers": records(one.centers),
                "labels": one.labels.tolist(),
                "inertia": one.inertia,
                "moved": one.moved,
            }
            for number, one in self.numbered
        ]
        notes = list(map(str, self.notes))
        return {"iterations": iterations, "rows": self.positions.tolist(), "notes": notes}

    def lines(self) -> Iterator[tuple[str, bool]]:
        """Give each line of the trace as text, and whether it is a title."""
        yield self.headline, True
        yield self.legend, False
        for number, one in self.numbered:
            yield "", False
            yield say("kmeans_steps.iteration", number=number), True
            yield from ((f"  {line}", False) for line in self._told(number, one))
        yield "", False
        yield from ((str(note), False) for note in self.notes)

    def members(self, iteration: Iteration) -> list[str]:
        """Word each group's rows: by number if they are few, and else how many they are."""
        groups = [
            self.positions[iteration.labels == group] for group in range(len(iteration.sizes))
        ]
        if max(iteration.sizes) > _ROWS_LISTED:
            return [say("kmeans_steps.counted", count=len(rows)) for rows in groups]
        return [
            say("kmeans_steps.listed", count=len(rows), rows=", ".join(map(str, rows)))
            if len(rows)
            else say("kmeans_steps.empty")
            for rows in groups
        ]

    def _told(self, number: int, one: Iteration) -> Iterator[str]:
        """Word one iteration: assign, and then move or stop."""
        yield say("kmeans_steps.assign")
        for group, (place, rows) in enumerate(zip(one.places, self.members(one), strict=True)):
            yield "  " + say("kmeans_steps.takes", group=group, place=place, rows=rows)
        yield say("kmeans_steps.inertia", inertia=one.written_inertia)
        if one.moved:
            yield say("kmeans_steps.moved", count=one.moved)
        if number == len(self.iterations):
            yield say("kmeans_steps.stop" if one.moved == 0 else "kmeans_steps.end")
            return
        yield say("kmeans_steps.move" if all(one.sizes) else "kmeans_steps.refill")
        for group, place in enumerate(self.iterations[number].places):
            yield "  " + say("kmeans_steps.goes", group=group, place=place)

    def _by_iteration(self, name: str, values: Ints) -> pl.DataFrame:
        """Make two columns that pair each iteration's number with each of the values."""
        count = len(self.iterations)
        numbers = np.repeat(np.arange(1, count + 1), len(values))
        return pl.DataFrame({"iteration": numbers, name: np.tile(values, count)})


def _written(value: object) -> str:
    """Write a figure as one would by hand, with no zeros at the end of its decimals."""
    if not isinstance(value, float):
        return figure(value)
    digits = f"{abs(value):.{_DIGITS - 1}e}".partition("e")[0].replace(".", "").rstrip("0")
    return figure(value, len(digits))


def _point(cells: list[str]) -> str:
    """Semicolons part the cells, since a comma may be a decimal mark."""
    more = ["..."] if len(cells) > _COLUMNS_LISTED else []
    return f"({'; '.join(cells[:_COLUMNS_LISTED] + more)})"
