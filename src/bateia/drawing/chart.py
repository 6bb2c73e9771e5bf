"""Axes and marks, which the page turns into SVG, and the plots into Matplotlib's artists."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bateia.runtime.arrays import Floats
from bateia.text import number

_MARGIN = 0.04
_PIN_PERCENT = 4.5

Tick = tuple[float, str]


def round_percent(share: float) -> str:
    return number(100 * share, "g") + "%"


def plainly(tick: float) -> str:
    return number(tick, ",.15g")


@dataclass(frozen=True)
class Axis:
    """`start` is drawn at the left or at the bottom, and may be the greater end."""

    title: str
    start: float
    end: float
    ticks: Sequence[Tick] = ()
    decode: Callable[[Floats], Floats] = np.asarray
    """Turns places along the axis into the values that they stand for."""

    @classmethod
    def over(
        cls, title: str, values: ArrayLike, show: Callable[[float], str] = plainly, step: float = 0
    ) -> "Axis":
        """Around the values, with round ticks that are at least `step` apart."""
        low, high = float(np.min(values)), float(np.max(values))
        margin = _MARGIN * (high - low) or max(abs(low) / 10, step) or 1
        low, high = low - margin, high + margin
        rough = max((high - low) / 6, step)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        counts = range(math.ceil(low / step), math.floor(high / step) + 1)
        ticks = [float(f"{count * step:.15g}") for count in counts]
        return cls(title, low, high, [(tick, show(tick)) for tick in ticks])

    def share(self, values: ArrayLike) -> Floats:
        return np.asarray((np.asarray(values, float) - self.start) / (self.end - self.start))

    def values(self, places: ArrayLike) -> Floats:
        return self.decode(np.asarray(places, float))

    def value_at(self, share: float) -> float:
        return float(self.values([self.start + share * (self.end - self.start)])[0])

    def labels(self) -> list[Tick]:
        """The ticks, placed in percent."""
        return [(round(100 * float(self.share(at)), 1), text) for at, text in self.ticks]


class Mark(NamedTuple):
    shape: Literal["dots", "line", "area"]
    xs: Floats
    ys: Floats
    style: str


class Pin(NamedTuple):
    left: float
    bottom: float
    text: str
    style: str

    def covers(self, other: "Pin") -> bool:
        return math.hypot(self.left - other.left, self.bottom - other.bottom) < _PIN_PERCENT


@dataclass
class Plot:
    x: Axis
    y: Axis
    height: int | None = None
    """In pixels, for plots whose rows each need a line of text."""
    marks: list[Mark] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)

    def dots(self, xs: ArrayLike, ys: ArrayLike, style: str) -> None:
        if np.size(xs):
            self.marks.append(Mark("dots", np.asarray(xs, float), np.asarray(ys, float), style))

    def line(self, xs: ArrayLike, ys: ArrayLike, style: str) -> None:
        self.marks.append(Mark("line", np.asarray(xs, float), np.asarray(ys, float), style))

    def area(self, xs: ArrayLike, ys: ArrayLike, style: str) -> None:
        self.marks.append(Mark("area", np.asarray(xs, float), np.asarray(ys, float), style))

    def upright(self, x: float, style: str) -> None:
        self.line([x, x], [self.y.start, self.y.end], style)

    def pin_if_clear(self, x: Any, y: Any, text: str, style: str) -> None:
        self.pin(x, y, text, style)
        if any(self.pins[-1].covers(other) for other in self.pins[:-1]):
            self.pins.pop()

    def pin(self, x: Any, y: Any, text: str, style: str) -> None:
        left, bottom = 100 * float(self.x.share(x)), 100 * float(self.y.share(y))
        self.pins.append(Pin(round(left, 1), round(bottom, 1), text, style))
