"""Measures what the comparison leaves out: a second thread, keys, memory and the machine's floors.

python tests/benchmarks/resources.py
"""

import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import harmonic_mean

import numpy as np
from workloads import PROGRAMS, lookup

import lutsmith as ls
from lutsmith.circuits.stored import join_values
from lutsmith.exploration.timing import prepared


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


def prepare(name, folder):
    circuit, arguments = compiled(*(lookup(4, int(name)) if name.isdigit() else PROGRAMS[name]()))
    circuit.keygen()
    circuit.server.save(Path(folder, "program"))
    circuit.client.evaluation_keys.save(Path(folder, "keys"))
    Path(folder, "arguments").write_bytes(join_values([circuit.encrypt(*arguments)]))


def serve(folder):
    """A server's peak, less its arguments and results, against 1.5 times its keys and 100 MB."""
    server = ls.Server.load(Path(folder, "program"))
    keys = ls.EvaluationKeys.load(Path(folder, "keys"))
    arguments = Path(folder, "arguments").read_bytes()
    result = server.run(ls.Value.deserialize(arguments), evaluation_keys=keys)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    parameters = keys._native.parameters
    ring = parameters.as_dict()
    # Each word of an argument's file grows into a ciphertext.
    aside = len(arguments) * ring["glwe_dimension"] * ring["polynomial_size"]
    aside += len(result.serialize())
    return {
        "peak MB": peak / 1e6,
        "expanded keys MB": parameters.expanded_key_bytes / 1e6,
        "MB without arguments and results": (peak - aside) / 1e6,
        "bound MB": 1.5 * parameters.expanded_key_bytes / 1e6 + 100,
    }


def memory(name):
    with tempfile.TemporaryDirectory() as folder:
        on_threads(1, __file__, "prepare", name, folder)
        return on_threads(2, __file__, "serve", folder)


def stolen_seconds():
    """The time that a virtual machine's host gave to others while a core had work."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def warm_run(name, threads):
    function, types, _ = PROGRAMS[name]()
    run = prepared(ls.compile(function, *types, composable=True, threads=threads))
    run()  # The first run also expands the keys.
    return run


def speedup(name):
    """Each count has its own plan. Two independent runs show what a second core can give.

    They take turns in every order, so that neither a busy spell nor a warm cache favours one.
    """
    single, double = warm_run(name, 1), warm_run(name, 2)
    one, two, independent, work = [], [], [], []
    pool = ThreadPoolExecutor(2)

    def on_one():
        os.environ["LUTSMITH_THREADS"] = "1"
        one.append(seconds_of(single))

    def on_two():
        os.environ["LUTSMITH_THREADS"] = "2"
        before = time.process_time()
        two.append(seconds_of(double))
        work.append(time.process_time() - before)

    def independently():
        os.environ["LUTSMITH_THREADS"] = "1"
        independent.append(harmonic_mean(pool.map(seconds_of, [single] * 2)) / 2)

    start, stolen = time.perf_counter(), stolen_seconds()
    while sum(one) < 15:
        for turn in itertools.permutations([on_one, on_two, independently]):
            for measure in turn:
                measure()
    return {
        "seconds on one thread": np.median(one),
        "on two": np.median(two),
        "median ratio": np.median(np.divide(one, two)),
        "that of two independent runs": np.median(np.divide(one, independent)),
        "cores kept busy": sum(work) / sum(two),
        "cores stolen by the host": (stolen_seconds() - stolen) / (time.perf_counter() - start),
    }


def floors():
    matrix, stream = np.ones((1024, 1024)), np.ones(2**24, np.int64)
    product = min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=20))
    reading = min(timeit.repeat(stream.max, number=1, repeat=20))
    return {"FMAs a ns": 1024**3 / product / 1e9, "bytes read a ns": stream.nbytes / reading / 1e9}


def main():
    tasks = [f"speedup {name}" for name in ("lut4x64", "mul32", "aes128")]
    for task in (*tasks, "keys", "floors", "memory 1000", "memory 10000", "memory aes128"):
        figures = on_threads(1, __file__, *task.split())
        print(f"{task}:", *(f"{name} {value:.3g};" for name, value in figures.items()), flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        tasks = {task.__name__: task for task in (speedup, keys, floors, memory, prepare, serve)}
        print(json.dumps(tasks[sys.argv[1]](*sys.argv[2:])))
    else:
        main()
