"""The compiler's account of a plan."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith import _runtime
from lutsmith.circuits import wording
from lutsmith.circuits.parameters import Parameters, insecurity
from lutsmith.circuits.ports import Signature


@dataclass(frozen=True)
class Stats:
    """What one encrypted run of a circuit is predicted to cost."""

    blind_rotations: int
    """How many of the slow step inside a bootstrap, which reads a table and removes noise."""
    key_switches: int
    """How many times a value is moved to another key, as it is before a bootstrap."""
    cmuxes: int
    """How many choices between two values by an encrypted bit, each far quicker than a rotation."""
    strategies: dict[str, int]
    """How often the compiler used each of `strategies()`."""
    parameters: Parameters
    """The dimensions and other settings of the keys."""
    security_bits: float
    """An attack is estimated to take 2 to this power operations."""
    log2_p_fail: float
    """Log2 of the probability that noise spoils the worst single bootstrap or decryption."""
    log2_p_fail_total: float
    """Log2 of a bound on the probability that anything in the run goes wrong."""
    key_bytes: int
    """The size of the evaluation keys, which the client sends once."""
    input_bytes: int
    """The size of the encrypted arguments."""
    output_bytes: int
    """The size of the encrypted results."""
    peak_bytes: int
    """The most memory that the server needs for a run, with the keys, beside the arguments."""
    seconds: float
    """The time on one core."""
    wall_seconds: float
    """The time on as many cores as `compile` was given in `threads`."""

    @property
    def warning(self) -> str:
        """Empty, unless the parameters are insecure."""
        return insecurity(self.security_bits)


def gather(report: dict[str, Any], program: _runtime.Program, functions: list[Signature]) -> Stats:
    """The figures for one run of each of the functions."""
    plans = [report["functions"][function.name] for function in functions]
    client, threads = program.client, report["threads"]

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
        parameters=Parameters(**client.parameters.as_dict()),
        security_bits=client.parameters.security_bits,
        log2_p_fail=max(logarithms("log2_p_fail"), default=-math.inf),
        log2_p_fail_total=float(np.logaddexp2.reduce(logarithms("log2_p_fail_total"))),
        key_bytes=client.parameters.evaluation_key_bytes,
        input_bytes=sum(client.input_bytes(function.index) for function in functions),
        output_bytes=sum(client.output_bytes(function.index) for function in functions),
        peak_bytes=max(program.peak_bytes(function.index, threads) for function in functions),
        seconds=total("seconds"),
        wall_seconds=total("wall_seconds"),
    )


def _rows(lines: list[dict[str, Any]]) -> Iterator[list[str]]:
    yield ["line", "strategies", "rotations", "CMuxes", "ms", "source"]
    for line in sorted(lines, key=lambda line: (line["file"], line["line"])):
        yield [
            wording.place(line),
            wording.counted(line["strategies"]),
            str(line["blind_rotations"]),
            str(line["cmuxes"]),
            f"{line['seconds'] * 1000:.1f}",
            line["source"],
        ]


def describe(report: Any, program: _runtime.Program, functions: list[Signature]) -> str:
    """The plan of each function, by source line."""
    return "\n\n".join(_plan(report, program, function) for function in functions)


def summary(stats: Stats, threads: int) -> list[str]:
    return [
        f"predicted {wording.duration(stats.seconds)} on one core,"
        f" {wording.duration(stats.wall_seconds)} on {threads}",
        f"keys {wording.size(stats.key_bytes)}, arguments {wording.size(stats.input_bytes)},"
        f" results {wording.size(stats.output_bytes)}, memory {wording.size(stats.peak_bytes)}",
        f"{stats.warning or f'{int(stats.security_bits)} bits of security'},"
        f" failure probability {wording.probability(stats.log2_p_fail)} a step",
    ]


def _checks(plan: dict[str, Any]) -> Iterator[str]:
    for kind, _, message, place in plan.get("exceptions", ()):
        yield f"may raise {kind} at {place}: {message}"
    if plan.get("exceptions"):
        yield f"checking for that takes {wording.duration(plan['check_seconds'])} on one core"


def _plan(report: Any, program: _runtime.Program, function: Signature) -> str:
    plan = report["functions"][function.name]
    table = wording.aligned(list(_rows(plan["lines"])), "<<>>><")
    figures = summary(gather(report, program, [function]), report["threads"])
    return "\n  ".join([str(function), *table, *_checks(plan), *figures])
