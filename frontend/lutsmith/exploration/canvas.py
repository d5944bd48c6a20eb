"""A picture of boxes, dots, lines and text: SVG by itself, other formats through matplotlib."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import Element, tostring

from lutsmith.circuits.stored import PathLike, write_file
from lutsmith.deploy.extras import needing
from lutsmith.errors import ArgumentError
from lutsmith.exploration.markup import printable, tag

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

INK, MUTED, GRID, ALARM = "#1f2933", "#7b8794", "#e4e7eb", "#c62828"
# Okabe and Ito's, which colour-blind readers can tell apart, and three more.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6a3d9a", "#8c6d31",
    "#999900", "#333333",
)  # fmt: skip
FONT_SIZE = 12
CHARACTER_WIDTH = 0.602 * FONT_SIZE


@dataclass(frozen=True)
class Text:
    at: Point
    text: str
    anchor: Anchor = "start"
    colour: str = INK

    def svg(self) -> Element:
        x, y = (round(value, 1) for value in self.at)
        return tag("text", self.text, x=x, y=y, dy=4, text_anchor=self.anchor, fill=self.colour)

    def plot(self, axes: Any) -> None:
        side = {"start": "left", "middle": "center", "end": "right"}[self.anchor]
        style = {"color": self.colour, "size": FONT_SIZE, "family": "monospace"}
        axes.text(*self.at, printable(self.text), ha=side, va="center", parse_math=False, **style)


@dataclass(frozen=True)
class Line:
    points: Sequence[Point]
    colour: str = MUTED
    width: float = 1
    fill: str = "none"
    hint: str = ""

    def svg(self) -> Element:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in self.points)
        style = {"fill": self.fill, "stroke": self.colour, "stroke_width": self.width}
        hints = [tag("title", self.hint)] if self.hint else []
        return tag("polyline", *hints, points=points, **style)

    def plot(self, axes: Any) -> None:
        style = {"facecolor": self.fill, "edgecolor": self.colour, "linewidth": self.width}
        axes.fill(*zip(*self.points, strict=True), closed=False, **style)


@dataclass(frozen=True)
class Dot:
    at: Point
    colour: str
    radius: float = 4
    hint: str = ""

    def svg(self) -> Element:
        x, y = (round(value, 1) for value in self.at)
        return tag("circle", tag("title", self.hint), cx=x, cy=y, r=self.radius, fill=self.colour)

    def plot(self, axes: Any) -> None:
        axes.plot(*self.at, "o", color=self.colour, markersize=2 * self.radius)


def box(corner: Point, width: float, height: float, colour: str, fill: str, hint: str = "") -> Line:
    x, y = corner
    corners = [corner, (x + width, y), (x + width, y + height), (x, y + height), corner]
    return Line(corners, colour, 1, fill, hint)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "\N{HORIZONTAL ELLIPSIS}"


@dataclass
class Canvas:
    """Later shapes cover earlier ones, and y grows downwards."""

    title: str
    width: float
    height: float
    shapes: list[Text | Line | Dot] = field(default_factory=list)

    def add(self, *shapes: Text | Line | Dot) -> None:
        self.shapes += shapes

    def svg(self) -> Element:
        width, height = round(self.width), round(self.height)
        return tag(
            "svg",
            tag("title", self.title),
            tag("rect", width=width, height=height, fill="white"),
            *(shape.svg() for shape in self.shapes),
            xmlns="http://www.w3.org/2000/svg",
            role="img",
            width=width,
            height=height,
            viewBox=f"0 0 {width} {height}",
            font_family="DejaVu Sans Mono, Menlo, Consolas, monospace",
            font_size=FONT_SIZE,
        )

    def save(self, path: PathLike) -> None:
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png", ".pdf"):
            raise ArgumentError(f"{os.fspath(path)} must end in .svg, .png or .pdf")
        write_file(path, tostring(self.svg()) if suffix == ".svg" else self._plotted(suffix[1:]))

    def _plotted(self, kind: str) -> bytes:
        with needing("plot"):
            from matplotlib.figure import Figure
        figure = Figure(figsize=(self.width / 72, self.height / 72))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
        axes.axis("off")
        for shape in self.shapes:
            shape.plot(axes)
        file = io.BytesIO()
        # A raster of at most 16,000 pixels a side.
        figure.savefig(file, format=kind, dpi=72 * min(2, 16_000 / max(self.width, self.height)))
        return file.getvalue()
