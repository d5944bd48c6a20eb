"""Keeps the table of docs/reference/performance.md, and the plot of it."""

import re
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "performance.md"
RATIO_AND_TARGET = re.compile(r"^\| (\w+) \|.*\| ([\d.]+)x \| ([\d.]+)x \|$", re.MULTILINE)


@dataclass(frozen=True)
class Row:
    workload: str
    seconds: float
    rotations: int
    key_bytes: int
    peer: str
    peer_seconds: float
    target: float

    @property
    def ratio(self):
        return self.peer_seconds / self.seconds

    def markdown(self):
        return (
            f"| {self.workload} | {self.seconds * 1000:,.1f} | {self.rotations} "
            f"| {self.key_bytes / 1e6:.0f} | {self.peer} | {self.peer_seconds * 1000:,.0f} "
            f"| {self.ratio:.1f}x | {self.target:g}x |"
        )


def update_page(row):
    old = re.compile(rf"^\| {row.workload} \|.*x \|$", re.MULTILINE)
    text, count = old.subn(row.markdown(), PAGE.read_text())
    assert count == 1, f"{PAGE} has no row for {row.workload}"
    PAGE.write_text(text)
    plot(RATIO_AND_TARGET.findall(text))


def plot(rows):
    from matplotlib import pyplot

    names, ratios, targets = zip(*reversed(rows), strict=True)
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "lutsmith"}
    figure, axes = pyplot.subplots(figsize=(7, 12), layout="constrained")
    axes.barh(names, [float(ratio) - 1 for ratio in ratios], left=1, label="measured")
    axes.plot([float(target) for target in targets], names, "k|", markersize=12, label="target")
    axes.set(xscale="log", xlabel="times faster than the faster peer, on one core")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(loc="upper right")
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})
    pyplot.close(figure)
