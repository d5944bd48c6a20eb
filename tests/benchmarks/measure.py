"""Times Lutsmith on one workload and checks the result: `measure.py lut4`. Prints a line of JSON.

LUTSMITH_THREADS sets the threads that the plan suits and that it runs on.
"""

import json
import os
import statistics
import sys
import time

import numpy as np
from applications import APPLICATIONS
from models import AS_THE_PEER, MODELS
from workloads import PROGRAMS

import lutsmith as ls
from lutsmith import ml

THREADS = int(os.environ.get("LUTSMITH_THREADS", os.cpu_count()))


def timed(run):
    """The median of about two seconds of runs, and the last result."""
    times = []
    # The first run also expands the keys, which only a long run may include.
    start = time.perf_counter()
    result = run()
    if (first := time.perf_counter() - start) > 20:
        return first, result
    while sum(times) < 2:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def measure_program(name):
    function, types, arguments = (PROGRAMS | APPLICATIONS)[name]()
    circuit = ls.compile(function, *types, composable=True, threads=THREADS)
    encrypted = circuit.encrypt(*arguments)
    seconds, result = timed(lambda: circuit.run(encrypted))
    assert np.array_equal(circuit.decrypt(result), function(*arguments)), "wrong result"
    return circuit, seconds


def measure_model(name):
    fitted, rows, held_x, held_y, options = MODELS[name]()
    model = ml.compile(fitted, rows, threads=THREADS, **AS_THE_PEER, **options)
    model.circuit.keygen()
    seconds, predicted = timed(lambda: model.predict(held_x[:1], fhe="execute"))
    assert np.array_equal(predicted, model.predict(held_x[:1])), "wrong result"
    accuracy = np.mean(model.predict(held_x, fhe="simulate") == held_y)
    assert accuracy >= fitted.score(held_x, held_y) - 0.015, f"the accuracy is {accuracy:.3f}"
    return model.circuit, seconds


def main(name):
    circuit, seconds = measure_model(name) if name in MODELS else measure_program(name)
    stats = circuit.stats
    assert stats.log2_p_fail <= -128 and stats.security_bits >= 128, "weaker than the peers"
    figures = {"seconds": seconds, "rotations": stats.blind_rotations, "key_bytes": stats.key_bytes}
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1])
