"""The compiler's account of a plan."""

import linecache
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.ports import Signature


class Parameters:
    """What defines a key set. Its attributes are those of `as_dict`."""

    def __init__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Parameters) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"Parameters({', '.join(f'{name}={value}' for name, value in vars(self).items())})"


@dataclass(frozen=True)
class Stats:
    blind_rotations: int
    key_switches: int
    cmuxes: int
    strategies: dict[str, int]
    parameters: Parameters
    security_bits: float
    log2_p_fail: float
    """Of the worst bootstrap or decryption."""
    log2_p_fail_total: float
    key_bytes: int
    input_bytes: int
    output_bytes: int
    seconds: float
    """Predicted, on one core."""
    wall_seconds: float
    """Predicted, on as many cores as the plan was made for."""


def _log2_sum(logarithms: list[float]) -> float:
    largest = max(logarithms, default=-math.inf)
    if largest == -math.inf:
        return largest
    return largest + math.log2(sum(2 ** (value - largest) for value in logarithms))


def gather(
    report: dict[str, Any], program: _runtime.ClientProgram, functions: list[Signature]
) -> Stats:
    """The figures for one run of each of the functions."""
    plans = [report["functions"][function.name] for function in functions]

    def total(name: str) -> Any:
        return sum(plan[name] for plan in plans)

    def logarithms(name: str) -> list[float]:
        return [plan[name] for plan in plans if plan[name] is not None]

    names = sorted({name for plan in plans for name in plan["strategies"]})
    return Stats(
        blind_rotations=total("blind_rotations"),
        key_switches=total("key_switches"),
        cmuxes=total("cmuxes"),
        strategies={name: sum(p["strategies"].get(name, 0) for p in plans) for name in names},
        parameters=Parameters(program.parameters.as_dict()),
        security_bits=report["security_bits"],
        log2_p_fail=max(logarithms("log2_p_fail"), default=-math.inf),
        log2_p_fail_total=_log2_sum(logarithms("log2_p_fail_total")),
        key_bytes=program.parameters.evaluation_key_bytes,
        input_bytes=sum(program.input_bytes(function.index) for function in functions),
        output_bytes=sum(program.output_bytes(function.index) for function in functions),
        seconds=total("seconds"),
        wall_seconds=total("wall_seconds"),
    )


def _size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 10**6 else f"{count / 1e3:.1f} kB"


def _rows(lines: list[dict[str, Any]]) -> Iterator[list[str]]:
    yield ["line", "strategies", "rotations", "CMuxes", "ms", "source"]
    for line in sorted(lines, key=lambda line: (line["file"], line["line"])):
        yield [
            f"{os.path.basename(line['file'])}:{line['line']}",
            ", ".join(f"{name} x{count}" for name, count in line["strategies"].items()),
            str(line["blind_rotations"]),
            str(line["cmuxes"]),
            f"{line['seconds'] * 1000:.1f}",
            linecache.getline(line["file"], line["line"]).strip(),
        ]


def describe(report: Any, program: _runtime.ClientProgram, functions: list[Signature]) -> str:
    """The plan of each function, by source line."""
    return "\n\n".join(_plan(report, program, function) for function in functions)


def _plan(report: Any, program: _runtime.ClientProgram, function: Signature) -> str:
    rows = list(_rows(report["functions"][function.name]["lines"]))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [
        "  ".join(f"{cell:{side}{n}}" for cell, side, n in zip(row, "<<>>><", widths, strict=True))
        for row in rows
    ]
    stats = gather(report, program, [function])
    failure = f"2^{stats.log2_p_fail:.1f}" if stats.log2_p_fail > -math.inf else "0"
    summary = [
        f"predicted {stats.seconds * 1000:.1f} ms on one core,"
        f" {stats.wall_seconds * 1000:.1f} ms on {report['threads']}",
        f"keys {_size(stats.key_bytes)}, arguments {_size(stats.input_bytes)},"
        f" results {_size(stats.output_bytes)}",
        f"{stats.security_bits:.0f} bits of security, failure probability {failure} a step",
    ]
    return "\n".join([str(function), *(f"  {line.rstrip()}" for line in table + summary)])
