"""Times models on one core, exact and with `bits`, and rewrites docs/reference/models.md."""

import os
import re
import runpy
import time
from pathlib import Path
from types import SimpleNamespace

import lightgbm
import numpy as np
from prediction import processor
from sklearn.ensemble import RandomForestClassifier

from lutsmith import ml, simd
from lutsmith.circuits.wording import duration, size
from lutsmith.ml.importers import import_model
from lutsmith.ml.quantisation.fidelity import Original

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "reference" / "models.md"
FIGURES = re.compile(r"(?<=<!-- machine_learning.py -->\n).*?(?=<!-- end -->)", re.DOTALL)
BARE = {"sanitize": False}
CASES = [
    ("boosted_trees", "XGBoost, 50 trees of depth 4", None, {}),
    ("boosted_trees", "the same", None, BARE),
    ("boosted_trees", "the same", None, {"max_input_bytes": 2**16}),
    ("boosted_trees", "the same", None, {"max_input_bytes": 2**26}),
    ("boosted_trees", "the same", None, {"output": "label"}),
    ("boosted_trees", "the same", 6, {}),
    ("boosted_trees", "the same", 6, BARE),
    ("boosted_trees", "the same", 6, {**BARE, "max_input_bytes": 2**18}),
    ("boosted_trees", "the same", 6, {**BARE, "max_input_bytes": 2**14}),
    ("lightgbm", "LightGBM, 50 trees", None, {}),
    ("lightgbm", "the same", None, BARE),
    ("lightgbm", "the same", 6, {}),
    ("forest", "random forest, 100 trees", None, {}),
    ("forest", "the same", None, BARE),
    ("forest", "the same", 6, {}),
    ("perceptron", "MLP, 64-32-10", None, {}),
    ("perceptron", "the same", 5, {}),
    ("perceptron", "the same", 5, {"approximate": True}),
    ("perceptron", "the same", 5, {"approximate": True, **BARE}),
    ("convolution", "CNN, 54 neurons", 5, {"approximate": True}),
    ("regression", "ridge regression (R²)", None, {}),
    ("regression", "the same", None, BARE),
    ("regression", "the same", 8, {}),
]
EXAMPLES = "boosted_trees", "convolution", "perceptron", "regression"
OTHER_TREES = {
    "forest": RandomForestClassifier(random_state=0),
    "lightgbm": lightgbm.LGBMClassifier(n_estimators=50, random_state=0, verbose=-1),
}
"""They are fitted on the rows of the boosted trees."""


def load_examples():
    folder = ROOT / "examples" / "ml"
    names = {name: runpy.run_path(str(folder / f"{name}.py")) for name in EXAMPLES}
    trees = names["boosted_trees"]
    for name, model in OTHER_TREES.items():
        names[name] = {**trees, "model": model.fit(trees["rows"], trees["targets"])}
    return {name: SimpleNamespace(**variables) for name, variables in names.items()}


def processor_seconds():
    """With those of the compiler, which is a child process."""
    return sum(os.times()[:4])


def kept_answers(example, estimator):
    """The share of the held-out rows that keep their answer, as `agreement` counts it."""
    rows, compiled = example.held_rows, estimator._compiled
    original = Original(import_model(example.model, rows), as_label=False)
    integers = compiled.model.evaluate(compiled.codec.encode(rows))
    return original.agreement(integers * np.array(compiled.codec.scales or 1))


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
    start = processor_seconds()
    found = report(example, [bits], **options)
    compiling = processor_seconds() - start
    (entry,) = found.entries
    stats = entry.estimator.circuit.stats
    given = ({"bits": bits} if bits else {}) | options
    cells = [
        title,
        ", ".join(f"`{key}={value!r}`" for key, value in given.items()),
        f"{found.float_score:.3f}",
        f"{entry.score:.3f}",
        f"{kept_answers(example, entry.estimator):.1%}",
        f"{compiling:.1f} s",
        str(stats.blind_rotations),
        duration(seconds_for_a_row(entry.estimator, example.held_rows)),
        size(stats.key_bytes),
        size(stats.input_bytes),
    ]
    print(text := f"| {' | '.join(cells)} |", flush=True)
    return text


def main():
    os.environ["LUTSMITH_THREADS"] = "1"
    examples = load_examples()
    lines = [
        "One row, from encryption to decryption,",
        f"on one core of an {processor()} with the {simd()} kernels:",
        "",
        "| Model | Options | In floats | Compiled | Same answer | To compile | Rotations | Time"
        " | Keys | A row |",
        "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|",
        *(line(examples[name], *case) for name, *case in CASES),
    ]
    sweep = report(examples["perceptron"], [*range(3, 8), None], approximate=True)
    sweep.plot(PAGE.with_name("bits.svg"))
    lines += ["", "The report for the MLP, with `approximate=True`:", "", f"```text\n{sweep}\n```"]
    PAGE.write_text(FIGURES.sub("\n".join([*lines, ""]), PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
