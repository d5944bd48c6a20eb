"""Measures what the comparison leaves out: a second thread, keys, memory and the machine's floors.

python tests/benchmarks/resources.py
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from workloads import PROGRAMS, lookup

import lutsmith as ls

HERE = Path(__file__).parent


def on_threads(threads, *arguments):
    """Each measurement has a process of its own, for its thread count and its peak memory."""
    names = ["LUTSMITH_THREADS", "OPENBLAS_NUM_THREADS"]
    environment = os.environ | dict.fromkeys(names, str(threads))
    return json.loads(subprocess.check_output([sys.executable, *arguments], env=environment))


def compiled(function, types, arguments):
    return ls.compile(function, *types, composable=True, threads=1), arguments


def seconds_of(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def keys():
    circuit, arguments = compiled(*PROGRAMS["lut4"]())
    client = circuit.client
    generating = seconds_of(client.keygen)
    value = client.encrypt(*arguments)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "keys")
        client.evaluation_keys.save(path)
        # Keys are expanded by their first run.
        loading = seconds_of(
            lambda: circuit.server.run(value, evaluation_keys=ls.EvaluationKeys.load(path))
        )
    return {"generating seconds": generating, "loading and first run seconds": loading}


def memory(name):
    circuit, arguments = compiled(*(lookup(4, int(name)) if name.isdigit() else PROGRAMS[name]()))
    circuit.run(circuit.encrypt(*arguments))
    return {"peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6}


def floors():
    matrix, stream = np.ones((1024, 1024)), np.ones(2**24, np.int64)
    product = min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=20))
    reading = min(timeit.repeat(stream.max, number=1, repeat=20))
    return {"FMAs a ns": 1024**3 / product / 1e9, "bytes read a ns": stream.nbytes / reading / 1e9}


def main():
    for name in ("lut4x64", "mul32", "aes128"):
        one, two = (on_threads(n, HERE / "measure.py", name)["seconds"] for n in (1, 2))
        print(f"{name}: two threads are {one / two:.2f} times as fast as one", flush=True)
    for task in ("keys", "floors", "memory 1000", "memory 10000", "memory aes128"):
        figures = on_threads(1, __file__, *task.split())
        print(f"{task}:", *(f"{name} {value:.3g};" for name, value in figures.items()), flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        tasks = {"keys": keys, "floors": floors, "memory": memory}
        print(json.dumps(tasks[sys.argv[1]](*sys.argv[2:])))
    else:
        main()
