"""Times large_models.py on one thread beside Concrete ML, and holds each against its target.

python tests/benchmarks/compare_large_models.py [NAME...]

The rows that it measures replace their like in docs/reference/models.md.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import HERE, ONE_THREAD, concrete_ml_python
from large_models import CASES

from lutsmith.circuits.wording import duration, size

PAGE = HERE.parents[1] / "docs" / "reference" / "models.md"
PEER_SECONDS = 120
"""For fitting, compiling, making keys and running one row."""
WITH_PEER = "forest", "logistic", "mnist_float"
"""Concrete ML's trees take no missing values, and it has no layers like those of `ml.nn`."""


def figures(*command, timeout=None):
    environment = ONE_THREAD | {"LUTSMITH_CACHE": "off", "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output(command, env=environment, text=True, timeout=timeout)
    return json.loads([line for line in output.splitlines() if line.startswith("{")][-1])


def peer_time(name, data):
    if name not in WITH_PEER:
        return ""
    command = concrete_ml_python(), HERE / "peers" / "concrete_large_models.py", name, data
    try:
        return duration(figures(*command, timeout=PEER_SECONDS)["seconds"])
    except subprocess.TimeoutExpired:
        return f"no answer in {PEER_SECONDS} s"


def measure(name):
    """Whether the target is met, and the table's row."""
    case = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.npz")
        ours = figures(sys.executable, HERE / "measure_large_model.py", name, data)
        peer = peer_time(name, data)
    cells = [
        case.title,
        f"{ours['accuracy']:.1%}",
        f"{ours['agreement']:.1%}",
        f"{ours['seconds']:.2f} s",
        f"{case.target_seconds} s",
        f"{ours['seconds'] / ours['batched_seconds']:.2f}x of {ours['batch']}",
        size(ours["row_bytes"]),
        size(ours["key_bytes"]),
        f"{ours['compile_seconds']:.0f} s, {size(ours['compile_bytes'])}",
        peer,
    ]
    return ours["seconds"] <= case.target_seconds, f"| {' | '.join(cells)} |"


def main(names):
    short = []
    for name in names or CASES:
        is_met, row = measure(name)
        print(row, flush=True)
        old = re.compile(rf"^\| {re.escape(CASES[name].title)} \|.*$", re.MULTILINE)
        text, count = old.subn(row, PAGE.read_text("utf-8"))
        assert count == 1, f"{PAGE} has no row for {name}"
        PAGE.write_text(text, "utf-8")
        if not is_met:
            short.append(name)
    sys.exit(f"short of target: {', '.join(short)}" if short else None)


if __name__ == "__main__":
    main(sys.argv[1:])
