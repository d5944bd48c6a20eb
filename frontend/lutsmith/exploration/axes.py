"""Scales, and a canvas with two of them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from lutsmith.exploration.canvas import GRID, MUTED, Canvas, Dot, Line, Point, Text

_LEFT, _TOP, _BOTTOM, _RIGHT = 80, 34, 48, 40


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]
    """The first and the last are its ends."""
    label: Callable[[float], str] = "{:g}".format
    warp: Callable[[float], float] = float

    def fraction(self, value: float) -> float:
        """Values past an end are drawn at it."""
        low, high = self.ticks[0], self.ticks[-1]
        start, at, end = map(self.warp, (low, min(max(value, low), high), high))
        return (at - start) / (end - start)


def logarithmic(title: str, values: Iterable[float], label: Callable[[float], str]) -> Axis:
    """
    >>> logarithmic("", [3, 70], str).ticks
    [2.0, 5.0, 10.0, 20.0, 50.0, 100.0]
    """
    positive = [value for value in values if value > 0] or [1]
    low, high = min(positive) / 1.02, max(positive) * 1.02
    steps = (1, 2, 5) if high / low < 300 else (1,)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = [step * 10.0**power for power in powers for step in steps]
    first = max(tick for tick in ticks if tick <= low)
    last = min(tick for tick in ticks if tick >= high)
    return Axis(title, [tick for tick in ticks if first <= tick <= last], label, math.log)


def counting(title: str, low: int, high: int) -> Axis:
    """
    >>> list(counting("", 0, 45).ticks)
    [0, 5, 10, 15, 20, 25, 30, 35, 40, 45]
    """
    steps = (step * 10**power for power in range(20) for step in (1, 2, 5))
    step = next(step for step in steps if high - low <= 20 * step)
    return Axis(title, range(low, max(high, low + 1) + step, step))


class Chart(Canvas):
    def __init__(self, title: str, x: Axis, y: Axis, legend: Mapping[str, str]) -> None:
        """`legend` gives each name its colour."""
        super().__init__(title, 900, 340)
        self._x, self._y, self._right = x, y, self.width - _RIGHT - 150
        bottom = self.height - _BOTTOM
        for tick in x.ticks:
            across, _ = self.at(tick, y.ticks[0])
            self.add(Line([(across, _TOP), (across, bottom)], GRID))
            self.add(Text((across, bottom + 14), x.label(tick), "middle", MUTED))
        for tick in y.ticks:
            _, down = self.at(x.ticks[0], tick)
            self.add(Line([(_LEFT, down), (self._right, down)], GRID))
            self.add(Text((_LEFT - 8, down), y.label(tick), "end", MUTED))
        self.add(Text(((_LEFT + self._right) / 2, bottom + 34), x.title, "middle"))
        self.add(Text((8, 12), y.title))
        for row, (name, colour) in enumerate(legend.items()):
            down = _TOP + 6 + 20 * row
            self.add(Dot((self._right + 28, down), colour), Text((self._right + 40, down), name))

    def at(self, x: float, y: float) -> Point:
        bottom = self.height - _BOTTOM
        return (
            _LEFT + self._x.fraction(x) * (self._right - _LEFT),
            bottom - self._y.fraction(y) * (bottom - _TOP),
        )
