"""Axes and marks. Shapes stretch with the page; labels are text laid over them, and do not."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bateia.runtime.arrays import Floats
from bateia.text import number

# Okabe and Ito's colours, then Tol's, each with an ink that reads on it.
PALETTE = (
    ("#0072b2", "#fff"),
    ("#e69f00", "#000"),
    ("#009e73", "#000"),
    ("#cc79a7", "#000"),
    ("#56b4e9", "#000"),
    ("#d55e00", "#000"),
    ("#332288", "#fff"),
    ("#ddcc77", "#000"),
    ("#882255", "#fff"),
    ("#222222", "#fff"),
)
_SIDE = 1000
_MARGIN = 0.04
_PIN_PERCENT = 4.5

Tick = tuple[float, str]


def tint(group: int) -> str:
    """The style that colours a group. Noise is grey."""
    return "noise" if group < 0 else f"g{group % len(PALETTE)}"


def plainly(tick: float) -> str:
    return number(tick, ",.15g")


@dataclass(frozen=True)
class Axis:
    """`start` is drawn at the left or at the bottom, and may be the greater end."""

    title: str
    start: float
    end: float
    ticks: Sequence[Tick] = ()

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

    def labels(self) -> list[Tick]:
        """The ticks, placed in percent."""
        return [(round(100 * float(self.share(at)), 1), text) for at, text in self.ticks]


class Mark(NamedTuple):
    path: str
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
        """In sorted order, so that the file does not tell which row a dot is."""
        if points := sorted(set(self._points(xs, ys))):
            self.marks.append(Mark("".join(f"M{at}h.1" for at in points), f"dots {style}"))

    def line(self, xs: ArrayLike, ys: ArrayLike, style: str) -> None:
        self.marks.append(Mark("M" + "L".join(self._points(xs, ys)), f"line {style}"))

    def area(self, xs: ArrayLike, ys: ArrayLike, style: str) -> None:
        self.marks.append(Mark("M" + "L".join(self._points(xs, ys)) + "Z", f"area {style}"))

    def upright(self, x: float, style: str) -> None:
        self.line([x, x], [self.y.start, self.y.end], style)

    def pin(self, x: Any, y: Any, text: str, style: str) -> None:
        left, bottom = 100 * float(self.x.share(x)), 100 * float(self.y.share(y))
        self.pins.append(Pin(round(left, 1), round(bottom, 1), text, style))

    def _points(self, xs: ArrayLike, ys: ArrayLike) -> list[str]:
        across, down = _SIDE * self.x.share(xs), _SIDE * (1 - self.y.share(ys))
        return [f"{x:.0f} {y:.0f}" for x, y in zip(across, down, strict=True)]
