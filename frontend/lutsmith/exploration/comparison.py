"""Tables and charts that set candidates side by side."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lutsmith.circuits.wording import counted, duration, probability, size
from lutsmith.exploration.axes import Axis, Chart, counting, logarithmic
from lutsmith.exploration.candidates import Candidate, Refusal
from lutsmith.exploration.canvas import CHARACTER_WIDTH, COLOURS, MUTED, Dot, Line, Point, Text

Table = tuple[list[list[str]], str]
"""Rows under a header, and the side that each column keeps to."""


def _value(name: str, value: Any) -> str:
    if name == "p_fail":
        return f"2^{math.log2(value):.4g}"
    return ",".join(value) if isinstance(value, list) else str(value)


def _spelled(options: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={_value(name, value)}" for name, value in options.items()) or "default"


def _rank(index: int, candidate: Candidate) -> str:
    return f"{'*' * candidate.pareto}{index + 1}"


def caption(index: int, candidate: Candidate) -> str:
    stats = candidate.stats
    return (
        f"{index + 1}. {_spelled(candidate.options)}: {counted(stats.strategies) or 'linear'};"
        f" {duration(stats.wall_seconds)}, {size(stats.key_bytes)} of keys"
    )


def costs(candidates: Sequence[Candidate]) -> Table:
    columns: dict[str, Callable[[Candidate], object]] = {
        "time": lambda c: duration(c.stats.wall_seconds),
        "measured": lambda c: duration(c.measured_seconds or 0),
        "one core": lambda c: duration(c.stats.seconds),
        "keys": lambda c: size(c.stats.key_bytes),
        "input": lambda c: size(c.stats.input_bytes),
        "output": lambda c: size(c.stats.output_bytes),
        "p_fail": lambda c: probability(c.stats.log2_p_fail),
        "rotations": lambda c: c.stats.blind_rotations,
        "switches": lambda c: c.stats.key_switches,
        "CMuxes": lambda c: c.stats.cmuxes,
    }
    if candidates[0].measured_seconds is None:
        del columns["measured"]
    rows = [
        [_rank(index, c), _spelled(c.options), *(str(cell(c)) for cell in columns.values())]
        for index, c in enumerate(candidates)
    ]
    return [["#", "options", *columns], *rows], "><" + ">" * len(columns)


def settings(candidates: Sequence[Candidate]) -> Table:
    rows = [
        [_rank(index, c), counted(c.stats.strategies) or "linear", str(c.stats.parameters)]
        for index, c in enumerate(candidates)
    ]
    return [["#", "strategies", "parameters (gadgets as base bits x levels)"], *rows], "><<"


def reasons(refusals: Sequence[Refusal]) -> Table:
    rows = [[_spelled(refusal.options), refusal.reason] for refusal in refusals]
    return [["no plan with", "because"], *rows], "<<"


def time_axis(seconds: Sequence[float], title: str = "predicted time") -> Axis:
    def label(tick: float) -> str:
        return f"{tick:g} s" if tick >= 1 else f"{tick * 1000:g} ms"

    return logarithmic(title, seconds, label)


def _size_axis(title: str, sizes: Sequence[float]) -> Axis:
    return logarithmic(title, sizes, lambda tick: size(tick).replace(".0", ""))


def _number(chart: Chart, places: Sequence[Point]) -> None:
    """Labels each place with its rank. Those too close for two labels share one."""
    groups: dict[Point, list[str]] = defaultdict(list)
    for index, (x, y) in enumerate(places):
        near = (at for at in groups if abs(at[0] - x) < 3 * CHARACTER_WIDTH and abs(at[1] - y) < 12)
        groups[next(near, (x, y))].append(str(index + 1))
    chart.add(*(Text((x + 7, y - 10), ",".join(ranks)) for (x, y), ranks in groups.items()))


def time_against_keys(candidates: Sequence[Candidate]) -> Chart:
    points = [(c.stats.key_bytes, c.stats.wall_seconds) for c in candidates]
    measured = [c.measured_seconds for c in candidates if c.measured_seconds is not None]
    legend = {"Pareto front": COLOURS[0], "other plans": MUTED}
    chart = Chart(
        "Time against key size",
        _size_axis("evaluation keys", [keys for keys, _ in points]),
        time_axis([seconds for _, seconds in points] + measured, "time"),
        legend | ({"measured": COLOURS[1]} if measured else {}),
    )
    stairs: list[Point] = []
    for x, y in (chart.at(*point) for point in sorted(points)):
        if not stairs or y > stairs[-1][1]:
            stairs += [(x, stairs[-1][1] if stairs else y), (x, y)]
    chart.add(Line(stairs, COLOURS[0]))
    for point, seconds in zip(points, measured, strict=False):
        at = chart.at(point[0], seconds)
        chart.add(
            Line([chart.at(*point), at], COLOURS[1]), Dot(at, COLOURS[1], 3, duration(seconds))
        )
    for index, candidate in reversed(list(enumerate(candidates))):
        colour = COLOURS[0] if candidate.pareto else MUTED
        chart.add(Dot(chart.at(*points[index]), colour, 5, caption(index, candidate)))
    _number(chart, [chart.at(*point) for point in points])
    return chart


def time_against(name: str, candidates: Sequence[Candidate]) -> Chart:
    """One line for each setting of the other swept options."""
    values = [candidate.options[name] for candidate in candidates]
    if name == "p_fail":
        values = list(map(math.log2, values))
    if name.endswith("bytes"):
        across = _size_axis(name, values)
    else:
        title = "log2 p_fail" if name == "p_fail" else name
        across = counting(title, math.floor(min(values)), math.ceil(max(values)))
    times = [candidate.stats.wall_seconds for candidate in candidates]
    chart = Chart(f"Time against {name}", across, time_axis(times), {})
    places = list(map(chart.at, values, times))
    lines = defaultdict(list)
    for index, candidate in enumerate(candidates):
        lines[_spelled({k: v for k, v in candidate.options.items() if k != name})].append(index)
    for order, members in enumerate(lines.values()):
        colour = COLOURS[order % len(COLOURS)]
        chart.add(Line(sorted(places[index] for index in members), colour, 2))
        chart.add(*(Dot(places[i], colour, 4, caption(i, candidates[i])) for i in members))
    _number(chart, places)
    return chart
