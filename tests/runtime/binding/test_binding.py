"""The native module, on files of format 1 that every later version must read.

`program.bin` has three functions. SCALAR reads a table of 16 entries, VECTOR does the same on
2,000 elements, and WIDE returns two integers in [-2**200, 2**200] unchanged. The argument is
a 5 for SCALAR, and the result is what SCALAR made of it, 9.

`sum-program.bin` returns ``v + x`` and ``x``, with a public key and a packed result.
`step-program.bin` is composable, and returns its argument.
"""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lutsmith as ls
from lutsmith import _runtime
from lutsmith.errors import FormatError, KeyMismatchError

FILES = Path(__file__).with_name("format1")
SCALAR, VECTOR, WIDE = range(3)

PROGRAM = _runtime.Program.deserialize((FILES / "program.bin").read_bytes())
CLIENT = _runtime.ClientProgram.deserialize((FILES / "client.bin").read_bytes())
SECRET = _runtime.SecretKey.deserialize((FILES / "secret.bin").read_bytes())

LONG_RUN = """
import threading, time
from test_binding import *
keys = SECRET.make_evaluation_keys()
value = CLIENT.encrypt(SECRET, VECTOR, 0, [0] * 2000)
"""


@pytest.fixture(scope="module")
def keys() -> _runtime.EvaluationKeys:
    return SECRET.make_evaluation_keys()


def stored_value(name: str) -> _runtime.Value:
    return _runtime.Value.deserialize((FILES / name).read_bytes())


def python(script: str) -> "subprocess.Popen[str]":
    command = [sys.executable, "-u", "-c", LONG_RUN + script]
    return subprocess.Popen(command, cwd=FILES.parent, stdout=subprocess.PIPE, text=True)


def test_stored_files_still_run_and_decrypt(keys: _runtime.EvaluationKeys) -> None:
    [result] = PROGRAM.run(SCALAR, [stored_value("argument.bin")], keys)
    assert list(SECRET.decrypt(result)) == [9]
    assert list(SECRET.decrypt(stored_value("result.bin"))) == [9]
    assert len(result.serialize()) == CLIENT.output_bytes(SCALAR)
    assert len(keys.serialize()) == CLIENT.parameters.evaluation_key_bytes


def test_stored_keys_and_every_form_of_value_still_work() -> None:
    client = ls.Client.load(FILES / "sum-program.bin", secret_key=FILES / "sum-secret.bin")
    server = ls.Server.load(FILES / "sum-program.bin")
    keys = ls.EvaluationKeys.load(FILES / "sum-keys.bin")
    public = ls.PublicKey.load(FILES / "sum-public.bin").encrypt(v=list(range(9)), x=-4)
    for results in (
        ls.Value.load(FILES / "sum-results.bin"),
        server.run(ls.Value.load(FILES / "sum-arguments.bin"), evaluation_keys=keys),
        server.run(public, evaluation_keys=keys),
    ):
        sums, x = client.decrypt(results)
        assert (sums.tolist(), x) == (list(range(-4, 5)), -4)
    assert client.decrypt(ls.Value.load(FILES / "sum-stack.bin")).tolist() == [7]


def test_a_stored_result_still_composes() -> None:
    client = ls.Client.load(FILES / "step-program.bin", secret_key=FILES / "step-secret.bin")
    server, value = (
        ls.Server.load(FILES / "step-program.bin"),
        ls.Value.load(FILES / "step-result.bin"),
    )
    assert client.decrypt(server.run(value, evaluation_keys=client.evaluation_keys)) == 1


def test_wide_integers_cross_in_both_forms(keys: _runtime.EvaluationKeys) -> None:
    numbers = [-(2**200), 2**63]
    [result] = PROGRAM.run(WIDE, [CLIENT.encrypt(SECRET, WIDE, 0, numbers)], keys)
    assert SECRET.decrypt(result) == numbers
    assert (result.low, result.high) == (-(2**200), 2**200)
    assert PROGRAM.simulate(WIDE, [np.arange(-3, 1)[::-3]]) == [[0, -3]]


@pytest.mark.parametrize(
    ("numbers", "cause"),
    [
        ([16], "outside its range"),
        ([2**2000], "2001 bits"),
        ([1.5], "not float"),
        (np.array([1.5]), "int64 array"),
        (np.array([2**63], dtype=np.uint64), "int64 array"),
    ],
)
def test_bad_numbers_are_refused(numbers: list[int], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        PROGRAM.simulate(SCALAR, [numbers])


def test_errors_are_the_packages_own() -> None:
    with pytest.raises(FormatError, match="holds a secret key"):
        stored_value("secret.bin")
    with pytest.raises(KeyMismatchError, match=SECRET.key_set):
        _runtime.SecretKey.generate(CLIENT.parameters).decrypt(stored_value("result.bin"))


def test_ctrl_c_stops_a_run() -> None:
    script = """
signal.signal(signal.SIGINT, signal.default_int_handler)
done = []
try:
    PROGRAM.run(VECTOR, [value], keys, lambda f: (done.append(f), done[1:] or print("running")))
except KeyboardInterrupt:
    print("stopped", done[-1] < 0.9)
"""
    with python(script) as process:
        assert process.stdout is not None
        assert process.stdout.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().endswith("stopped True\n")


def test_python_can_exit_while_a_daemon_thread_runs() -> None:
    script = """
class SlowShutdown:
    def __del__(self, sleep=time.sleep):
        sleep(0.5)
slow, running = SlowShutdown(), []
arguments = VECTOR, [value], keys, running.append
threading.Thread(target=PROGRAM.run, args=arguments, daemon=True).start()
while not running:
    time.sleep(0.01)
"""
    with python(script) as process:
        assert process.wait() == 0


def test_a_file_name_without_its_at_sign_gets_a_hint() -> None:
    function = CLIENT.functions[SCALAR]
    name = function.arguments[0].name
    with pytest.raises(ValueError, match=r"to read the file, write @.*program\.bin"):
        _runtime.read_argument(str(FILES / "program.bin"), function, name)
    with pytest.raises(ValueError, match="not JSON") as refusal:
        _runtime.read_argument(str(FILES / "absent.csv"), function, name)
    assert "write @" not in str(refusal.value)
