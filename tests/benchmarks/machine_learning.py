"""Times the models of examples/ml on one core, and rewrites docs/machine-learning.md."""

import os
import re
import runpy
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from prediction import processor

from lutsmith import ml
from lutsmith.circuits.wording import duration, size

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "machine-learning.md"
FIGURES = re.compile(r"(?<=<!-- machine_learning.py -->\n).*?(?=<!-- end -->)", re.DOTALL)
CASES = [
    ("boosted_trees", "XGBoost, 50 trees of depth 4", 6, {}),
    ("boosted_trees", "the same", 6, {"max_input_bytes": 2**16}),
    ("boosted_trees", "the same", 6, {"output": "label"}),
    ("perceptron", "MLP, 64-32-10", 5, {"approximate": True}),
    ("perceptron", "the same", 5, {}),
    ("convolution", "CNN, 54 neurons", 5, {"approximate": True}),
    ("regression", "ridge regression (R²)", 8, {}),
]


def seconds_for_a_row(estimator, rows):
    """The least processor time of three runs, whose answers are checked."""
    estimator.circuit.keygen()
    times, expected = [], estimator.predict(rows[:1])
    for _ in range(3):
        start = time.process_time()
        found = estimator.predict(rows[:1], fhe="execute")
        times.append(time.process_time() - start)
        assert np.allclose(found, expected, 0, 0.2 * estimator.approximate), "wrong result"
    return min(times)


def report(example, bits, **options):
    held = example.held_rows, example.held_targets
    return ml.report(example.model, example.rows, *held, bits, threads=1, **options)


def line(example, title, bits, options):
    found = report(example, [bits], **options)
    (entry,) = found.entries
    stats = entry.estimator.circuit.stats
    cells = [
        title,
        f"`{', '.join(f'{key}={value!r}' for key, value in {'bits': bits, **options}.items())}`",
        f"{found.float_score:.3f}",
        f"{entry.score:.3f}",
        str(stats.blind_rotations),
        duration(seconds_for_a_row(entry.estimator, example.held_rows)),
        size(stats.key_bytes),
        size(stats.input_bytes),
    ]
    print(text := f"| {' | '.join(cells)} |", flush=True)
    return text


def main():
    os.environ["LUTSMITH_THREADS"] = "1"
    examples = {
        name: SimpleNamespace(**runpy.run_path(str(ROOT / "examples" / "ml" / f"{name}.py")))
        for name in {name for name, *_ in CASES}
    }
    lines = [
        f"One row, from encryption to decryption, on one core of an {processor()}:",
        "",
        "| Model | Options | In floats | Quantised | Rotations | Time | Keys | A row |",
        "|---|---|--:|--:|--:|--:|--:|--:|",
        *(line(examples[name], *case) for name, *case in CASES),
    ]
    sweep = report(examples["perceptron"], range(3, 8), approximate=True)
    sweep.plot(PAGE.with_name("bits.svg"))
    lines += ["", "The report for the MLP, with `approximate=True`:", "", f"```text\n{sweep}\n```"]
    PAGE.write_text(FIGURES.sub("\n".join([*lines, ""]), PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
