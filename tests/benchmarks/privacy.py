"""Times programs with and without `sanitize`, and rewrites docs/reference/performance.md."""

import os
import re
from pathlib import Path

import numpy as np
from measure import timed
from prediction import processor
from workloads import PROGRAMS

import lutsmith as ls
from lutsmith.circuits.wording import duration, size

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "performance.md"
FIGURES = re.compile(r"(?<=<!-- privacy.py -->\n).*?(?=<!-- end -->)", re.DOTALL)
PUBLIC, COMPOSABLE = {"public_key": True}, {"composable": True}
WEIGHTS = np.arange(16) * 15 - 120
CASES = [
    ("100 ballots, summed", (np.sum, [ls.boolean[100]], [np.arange(100) % 2]), PUBLIC),
    ("the highest of 5 bids of a byte", PROGRAMS["max5"](), PUBLIC),
    (
        "16 bytes times clear weights, summed",
        (np.dot, [ls.int8[16], ls.clear(ls.int8[16])], [WEIGHTS[::-1], WEIGHTS]),
        {},
    ),
    ("lut8", PROGRAMS["lut8"](), {}),
    ("lut8", PROGRAMS["lut8"](), COMPOSABLE),
    ("add32", PROGRAMS["add32"](), COMPOSABLE),
    ("mul32", PROGRAMS["mul32"](), COMPOSABLE),
]


def figures(program, **options):
    function, types, arguments = program
    circuit = ls.compile(lambda *values: function(*values), *types, threads=1, **options)
    circuit.keygen()
    seconds, result = timed(lambda: circuit.encrypt_run_decrypt(*arguments))
    assert result == function(*arguments), "wrong result"
    return [duration(seconds), str(circuit.stats.blind_rotations), size(circuit.stats.key_bytes)]


def line(title, program, options):
    bare, sanitised = (figures(program, sanitize=on, **options) for on in (False, True))
    pairs = (" → ".join(pair) for pair in zip(bare, sanitised, strict=True))
    cells = [title, "".join(f"`{name}`" for name in options), *pairs]
    print(text := f"| {' | '.join(cells)} |", flush=True)
    return text


def main():
    os.environ["LUTSMITH_THREADS"] = "1"
    lines = [
        "Without and with `sanitize`, from encryption to decryption,",
        f"on one core of an {processor()} with the {ls.simd()} kernels:",
        "",
        "| Program | Options | Time | Rotations | Keys |",
        "|---|---|--:|--:|--:|",
        *(line(*case) for case in CASES),
    ]
    PAGE.write_text(FIGURES.sub("\n".join([*lines, ""]), PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
