"""Calibrates, and sets predicted against measured time on one core.

python tests/benchmarks/prediction.py [WORKLOAD...]

With no names, it runs all and rewrites the table in docs/reference/performance.md.
"""

import copy
import os
import re
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from models import AS_THE_PEER, MODELS
from workloads import PROGRAMS

import lutsmith as ls
from lutsmith import ml
from lutsmith.circuits.wording import duration
from lutsmith.exploration.timing import fastest, prepared

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "performance.md"
TABLE = re.compile(r"(?<=<!-- prediction.py -->\n).*?(?=<!-- end -->)", re.DOTALL)
ROUNDS = 4
"""A neighbour on a shared core slows it for many seconds, so the best of several rounds counts."""


def checked_program(name, **options):
    function, types, arguments = PROGRAMS[name]()
    circuit = ls.compile(function, *types, composable=True, **options)
    assert np.array_equal(circuit.encrypt_run_decrypt(*arguments), function(*arguments)), name
    return circuit


def checked_model(name, **options):
    fitted, rows, held_out, _, settings = MODELS[name]()
    row = held_out[:1]
    model = ml.compile(fitted, rows, **AS_THE_PEER, **settings, **options)
    assert np.array_equal(model.predict(row, fhe="execute"), model.predict(row)), name
    return model.circuit


def compiled(name):
    checked = checked_model if name in MODELS else checked_program
    return checked(name, threads=1)


def least_seconds(circuit):
    """A copy has no keys, so they are freed after each use."""
    return fastest(prepared(copy.deepcopy(circuit)), 0.2, time.process_time)


def processor():
    return re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]


def main(names):
    os.environ["LUTSMITH_THREADS"] = "1"
    circuits = {name: copy.deepcopy(compiled(name)) for name in names or PROGRAMS | MODELS}
    calibrations, rounds = [], []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        calibrations.append(ls.calibrate())
        took = time.perf_counter() - start
        rounds.append(list(map(least_seconds, circuits.values())))
    calibration = min(calibrations, key=lambda each: each.factors["rotation"])
    print(calibration, flush=True)
    lines, errors = ["| Workload | Predicted | Measured | Error |", "|---|--:|--:|--:|"], []
    for (name, circuit), measured in zip(circuits.items(), np.min(rounds, axis=0), strict=True):
        (plan,) = circuit._plans().values()
        predicted = sum(calibration.factors[k] * each for k, each in plan["primitives"].items())
        errors.append(abs(error := predicted / measured - 1))
        lines.append(f"| {name} | {duration(predicted)} | {duration(measured)} | {error:+.0%} |")
        print(lines[-1], flush=True)
    summary = (
        f"On one core of an {processor()} with the {calibration.simd} kernels, calibration took"
        f" {took:.0f} s.\nThe median error is {statistics.median(errors):.0%}, and the largest"
        f" {max(errors):.0%}."
    )
    print(summary)
    if not names:
        PAGE.write_text(TABLE.sub("\n".join([summary, "", *lines, ""]), PAGE.read_text()))


if __name__ == "__main__":
    main(sys.argv[1:])
