"""Times small circuits that each lean on one primitive. It runs as a process of its own.

The planner chooses their kinds of key, so the kinds that are timed are those that programs get.
"""

import json
import os
import time
from typing import Any

import numpy as np

from lutsmith import _runtime
from lutsmith.circuits.circuit import Circuit
from lutsmith.circuits.compiler import compile
from lutsmith.exploration.timing import fastest, prepared
from lutsmith.helpers import LookupTable
from lutsmith.types import uint

_SECONDS = 0.5
"""For each probe: enough for several runs of the slowest."""


def _lookup(bits: int, lanes: int, strategy: str, **options: Any) -> Circuit:
    table = LookupTable(np.random.default_rng(0).integers(2**bits, size=2**bits))
    options = {"composable": True, **options}
    return compile(lambda x: table[x], uint(bits)[lanes], prefer=strategy, threads=1, **options)


def _long_key_switch() -> Circuit:
    """Key switches are too small a part of any searched plan to show in its time."""
    key = {"switching": "expanded", "key_switch": {"base_log": 2, "levels": 16}}
    return _lookup(2, 16, "pbs", parameters={"small_keys": [key]})


def _linear() -> Circuit:
    weights = np.random.default_rng(0).integers(-1, 2, size=(256, 256))
    return compile(lambda x: weights @ x, uint(1)[256], threads=1)


def _probes() -> list[Circuit]:
    return [
        _lookup(2, 1, "pbs"),
        _lookup(4, 1, "pbs"),
        _lookup(4, 16, "pbs"),
        _long_key_switch(),
        _lookup(6, 1, "extended-pbs"),
        _lookup(8, 1, "tree"),
        _lookup(8, 1, "wopbs"),
        # With selectors from the client, one is nearly all traces, and the other all CMuxes.
        _lookup(8, 8, "wopbs", composable=False, max_input_bytes=2**14),
        _lookup(11, 1, "automaton", composable=False),
        _linear(),
    ]


def _contention(threads: int) -> float:
    """From how much longer a batch takes when every thread has one."""
    times = []
    for count in (1, threads):
        os.environ["LUTSMITH_THREADS"] = str(count)
        times.append(fastest(prepared(_lookup(4, 4 * count, "pbs")), 2 * _SECONDS))
    return min(max((times[1] / times[0] - 1) / (threads - 1), 0), 1)


def main() -> None:
    threads = _runtime.threads()
    contention = _contention(threads) if threads > 1 else 0
    os.environ["LUTSMITH_THREADS"] = "1"
    probes, timings = _probes(), []
    while probes:  # Each one's keys are freed before the next makes its own.
        circuit = probes.pop()
        (plan,) = circuit._plans().values()
        seconds = fastest(prepared(circuit), _SECONDS, time.process_time)
        timings.append({"measured": seconds, "predicted": plan["primitives"]})
    print(json.dumps({"contention": contention, "timings": timings}))


if __name__ == "__main__":
    main()
