"""Fits, compiles and times one of large_models.py. Prints a line of JSON.

python tests/benchmarks/measure_large_model.py NAME FILE

The data goes to FILE, for the peer.
"""

import os
import subprocess
import sys
from pathlib import Path

if sys.argv[1] == "mnist_trained":
    # conda-forge's PyTorch must load its C++ library before any other package loads the system's.
    provision = [sys.executable, Path(__file__).parents[2] / "cmake" / "provision.py", "pytorch"]
    prefix = subprocess.check_output(provision, text=True).strip()
    sys.path.append("{}/lib/python{}.{}/site-packages".format(prefix, *sys.version_info))
    import torch  # noqa: F401

import json
import resource
import time

import numpy as np
from large_models import CASES
from scipy import sparse

from lutsmith import ml

CALIBRATION_ROWS = 4000
MOST_BATCHED_ROWS = 100
BATCH_SECONDS = 25
"""A slow model gets fewer rows in its batch."""


def processor_seconds():
    """With those of the compiler, which is a child process."""
    return sum(os.times()[:4])


def peak_bytes():
    """Of this process, which has also fitted the model, and the compiler together."""
    both = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return 1024 * sum(resource.getrusage(who).ru_maxrss for who in both)


def labels_of(answers):
    return answers.argmax(axis=1) if answers.ndim > 1 else answers


def seconds_for_each(private, rows):
    client = private.client
    values, keys = client.encrypt(rows), client.evaluation_keys
    start = time.process_time()
    results = private.server.run_many(values, evaluation_keys=keys)
    seconds = time.process_time() - start
    assert np.array_equal(client.decrypt(results), private.predict(rows)), "wrong result"
    return seconds / len(values)


def save_for_peer(path, case):
    rows = case.rows[:CALIBRATION_ROWS]
    layers = getattr(case.model, "coefs_", []) + getattr(case.model, "intercepts_", [])
    dense = rows.toarray() if sparse.issparse(rows) else rows
    np.savez(path, *layers, rows=dense.astype(np.float32), targets=case.targets[:CALIBRATION_ROWS])


def main(name, path):
    case = CASES[name].fit()
    start = processor_seconds()
    private = ml.compile(case.model, case.rows[:CALIBRATION_ROWS], threads=1)
    compiling, memory = processor_seconds() - start, peak_bytes()
    labels, stats = labels_of(private.predict(case.held_rows)), private.circuit.stats
    assert stats.log2_p_fail <= -128 and stats.security_bits >= 128, "weaker than the default"

    private.circuit.keygen()
    # The first run also expands the keys.
    seconds = min(seconds_for_each(private, case.held_rows[i : i + 1]) for i in range(3))
    batch = int(np.clip(BATCH_SECONDS / seconds, 2, MOST_BATCHED_ROWS))
    figures = {
        "accuracy": np.mean(labels == case.held_targets),
        "agreement": np.mean(labels == case.held_answers),
        "seconds": seconds,
        "batch": batch,
        "batched_seconds": seconds_for_each(private, case.held_rows[:batch]),
        "row_bytes": stats.input_bytes,
        "key_bytes": stats.key_bytes,
        "compile_seconds": compiling,
        "compile_bytes": memory,
    }
    save_for_peer(path, case)
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
