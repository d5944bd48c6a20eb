"""Whole programs through the CUDA kernels, which run on the emulator."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import lutsmith as ls

EMULATOR = Path(__file__).parents[3] / "build" / "libemulated-cuda.so"
WITHDRAW = """
import lutsmith as ls
def withdraw(balance: ls.uint32, amount: ls.uint16):
    if amount > balance:
        return balance, False
    return balance - amount, True
"""
TINY = (
    "import lutsmith as ls; circuit = ls.compile(lambda x: x * x % 4, ls.uint2, composable=True)\n"
)


@pytest.fixture
def python(tmp_path):
    """A process loads one library for good, so each test has its own."""

    def run(*words, source="", **settings):
        (tmp_path / "script.py").write_text(source)
        settings = {"LUTSMITH_CUDA_LIBRARY": str(EMULATOR), "EMULATED_THREADS": "32", **settings}
        done = subprocess.run(
            [sys.executable, *(words or ["script.py"])],
            cwd=tmp_path,
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
        return done.stderr if done.returncode else json.loads(done.stdout)

    return run


def test_withdraw_from_the_command_line(python):
    words = "-m", "lutsmith", "try", "script.py:withdraw", "--device", "cuda", "70000", "250"
    assert python(*words, source=WITHDRAW) == [69750, True]
    assert "the GPU failed" in python(*words, source=WITHDRAW, EMULATED_FAULT="1")


@pytest.mark.parametrize("options", ["", "device='cuda'", "public_key=True", "composable=True"])
def test_a_table_of_eight_bits(python, options):
    source = f"""
import numpy as np, lutsmith as ls
table = np.random.default_rng(0).integers(0, 256, 256)
circuit = ls.compile(lambda x: table[x], ls.uint8, {options})
print([circuit.decrypt(circuit.run(201, device="cuda")), int(table[201])])
"""
    found, expected = python(source=source)
    assert found == expected


def test_selectors_that_come_packed(python):
    source = """
import numpy as np, lutsmith as ls
table = np.random.default_rng(0).integers(0, 256, 256)
circuit = ls.compile(lambda x: table[x], ls.uint8, device="cuda", max_input_bytes=40_000)
assert circuit.stats.parameters.selectors["packed"] > 1
print([circuit.decrypt(circuit.run(201, device="cuda")), int(table[201])])
"""
    found, expected = python(source=source)
    assert found == expected


def test_calls_that_read_clear_selectors(python):
    source = """
import lutsmith as ls
def rounds(x):
    for key in 3, 5, 6:
        x = (x + key ^ x >> 1) % 8
    return x
circuit = ls.compile(rounds, ls.uint3, prefer=["subroutine", "fused-automaton"], device="cuda")
assert "tfhe.clear_selector" in circuit._origin.dialects["tfhe"]()
print([circuit.decrypt(circuit.run(5, device="cuda")), rounds(5)])
"""
    found, expected = python(source=source)
    assert found == expected


def test_a_forest(python):
    source = """
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from lutsmith import ml
rows, labels = load_iris(return_X_y=True)
model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(rows, labels)
private = ml.compile(model, rows, device="cuda")
print([private.predict(rows[::50], fhe="execute").tolist(), model.predict(rows[::50]).tolist()])
"""
    assert python(source=source) == [[0, 1, 2]] * 2
    assert "DeviceError" in python(source=source, EMULATED_FAULT="1")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"EMULATED_MEMORY": "100000"}, "more bytes: out of memory"),
        ({"EMULATED_FAULT": "1"}, "the GPU failed: unspecified launch failure"),
        ({"LUTSMITH_CUDA_LIBRARY": "absent.so"}, "absent.so: cannot open shared object"),
        # The real library, which then has no driver or sees no GPU.
        ({"LUTSMITH_CUDA_LIBRARY": "", "CUDA_VISIBLE_DEVICES": ""}, "cannot use the device cuda: "),
    ],
)
def test_a_failure_is_named_and_never_hidden(python, settings, cause):
    last_line = python(source=f"{TINY}circuit.run(3, device='cuda')", **settings).splitlines()[-1]
    assert last_line.startswith("lutsmith.errors.DeviceError: ")
    assert cause in last_line


def test_an_unknown_device_is_refused():
    with pytest.raises(ls.CompileError, match="'cpu' or 'cuda', not 'gpu'"):
        ls.compile(lambda x: x, ls.uint2, device="gpu")
    with pytest.raises(ls.ArgumentError, match="cpu or cuda, not 'gpu'"):
        ls.compile(lambda x: x, ls.uint2).run(1, device="gpu")


def test_a_clear_argument_keeps_the_name_device():
    circuit = ls.compile(lambda x, device: x + device, ls.uint2, ls.clear(ls.uint2), sanitize=False)
    assert circuit.decrypt(circuit.run(1, device=2)) == 3
