"""Times Lutsmith on one workload and checks the result: `measure.py lut4`. Prints a line of JSON.

LUTSMITH_THREADS sets the threads that the plan suits and that it runs on.
"""

import json
import os
import statistics
import sys
import time

import numpy as np
from workloads import WORKLOADS

import lutsmith as ls

THREADS = int(os.environ.get("LUTSMITH_THREADS", os.cpu_count()))


def timed(run):
    """The median of about two seconds of runs, and the last result."""
    times = []
    while sum(times) < 2:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def measure_program(name):
    function, types, arguments = WORKLOADS[name]()
    circuit = ls.compile(function, *types, composable=True, threads=THREADS)
    encrypted = circuit.encrypt(*arguments)
    seconds, result = timed(lambda: circuit.run(encrypted))
    assert np.array_equal(circuit.decrypt(result), function(*arguments)), "wrong result"
    return circuit, seconds


def measure_model(name):
    import xgboost
    from sklearn import datasets, model_selection, neural_network

    import lutsmith.ml

    x, y = (datasets.load_digits if name == "mlp" else datasets.load_breast_cancer)(return_X_y=True)
    x = (x / 16 if name == "mlp" else x).astype(np.float32)
    x, held_x, y, held_y = model_selection.train_test_split(x, y, test_size=0.25, random_state=0)
    if name == "mlp":
        fitted = neural_network.MLPClassifier((32,), max_iter=1000, random_state=0).fit(x, y)
    else:
        fitted = xgboost.XGBClassifier(n_estimators=50, max_depth=4, random_state=0).fit(x, y)
    like_the_peer = {"bits": 5, "approximate": True} if name == "mlp" else {"bits": 6}
    model = lutsmith.ml.compile(fitted, x, max_input_bytes=2**16, threads=THREADS, **like_the_peer)
    model.circuit.keygen()
    seconds, predicted = timed(lambda: model.predict(held_x[:1], fhe="execute"))
    assert np.array_equal(predicted, model.predict(held_x[:1])), "wrong result"
    accuracy = np.mean(model.predict(held_x, fhe="simulate") == held_y)
    assert accuracy >= fitted.score(held_x, held_y) - 0.015, f"the accuracy is {accuracy:.3f}"
    return model.circuit, seconds


def main(name):
    circuit, seconds = measure_program(name) if name in WORKLOADS else measure_model(name)
    stats = circuit.stats
    assert stats.log2_p_fail <= -128 and stats.security_bits >= 128, "weaker than the peers"
    figures = {"seconds": seconds, "rotations": stats.blind_rotations, "key_bytes": stats.key_bytes}
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1])
