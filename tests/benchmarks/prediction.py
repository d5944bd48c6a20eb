"""Calibrates, and sets predicted against measured time on one core.

python tests/benchmarks/prediction.py [WORKLOAD...]

With no names, it runs all and rewrites the table in docs/exploration.md.
"""

import os
import re
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from workloads import WORKLOADS

import lutsmith as ls
from lutsmith.circuits.wording import duration

PAGE = Path(__file__).parents[2] / "docs" / "exploration.md"
TABLE = re.compile(r"(?<=<!-- prediction.py -->\n).*?(?=<!-- end -->)", re.DOTALL)


def measure(name, calibration):
    """The predicted seconds, and the least processor time of runs whose results are right."""
    function, types, arguments = WORKLOADS[name]()
    circuit = ls.compile(function, *types, composable=True, threads=1, calibration=calibration)
    circuit.keygen()
    values, times = circuit.encrypt(*arguments), []
    # The first run also expands the keys, which only a long run can neglect.
    while sum(times) < 1 or (len(times) < 2 and sum(times) < 5):
        start = time.process_time()
        result = circuit.run(values)
        times.append(time.process_time() - start)
        assert np.array_equal(circuit.decrypt(result), function(*arguments)), f"{name} is wrong"
    return circuit.stats.seconds, min(times)


def processor():
    return re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]


def main(names):
    os.environ["LUTSMITH_THREADS"] = "1"
    start = time.perf_counter()
    calibration = ls.calibrate()
    took = time.perf_counter() - start
    print(calibration, flush=True)
    lines, errors = ["| Workload | Predicted | Measured | Error |", "|---|--:|--:|--:|"], []
    for name in names or WORKLOADS:
        predicted, measured = measure(name, calibration)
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
