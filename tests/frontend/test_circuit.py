"""The circuit, its halves and their files. Small programs keep key generation short."""

import concurrent.futures
import multiprocessing
import pickle
import stat

import numpy as np
import pytest

import lutsmith as ls
from lutsmith.circuits import tool

SQUARES = [x * x % 7 for x in range(8)]


def score(x: ls.uint3, v: ls.int2[2], weight: ls.clear(ls.int3)):
    return {"square": SQUARES[x], "pair": (v * weight, x > 4)}


@pytest.fixture(scope="module")
def circuit():
    return ls.compile(score)


def assert_score(result):
    assert result["square"] == 4 and result["pair"][0].tolist() == [6, -3]
    assert result["pair"][1] is True and result["pair"][0].dtype == np.int64


def test_every_way_to_run_keeps_the_structure(circuit):
    assert_score(circuit.simulate(5, [-2, 1], -3))
    assert_score(circuit.simulate(5, [-2, 1], -3, noise=True, seed=1))
    assert_score(circuit.encrypt_run_decrypt(5, np.array([-2, 1], np.int8), -3))
    values = circuit.encrypt(5, [-2, 1])
    assert_score(circuit.decrypt(circuit.run(values, weight=-3)))
    results = circuit.run(*values, weight=-3)
    assert_score(circuit.decrypt(*results))
    assert circuit.decrypt(results[0]) == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((8, [0, 0], 0), r"x holds 8, which is outside the range \[0, 7\]"),
        ((0, [0, -3], 0), "v holds -3"),
        ((0, [0, 0], 2**70), "weight holds"),
        ((1.5, [0, 0], 0), "x must be uint3, but holds 1.5"),
        ((float("nan"), [0, 0], 0), "holds nan"),
        (("3", [0, 0], 0), "str is not a number"),
        ((0, [0, 0, 0], 0), r"shape \(3,\)"),
        ((0, [0, [0]], 0), "rows differ"),
        ((0, [0, 0]), "takes 3 arguments"),
    ],
)
def test_bad_arguments(circuit, arguments, cause):
    for run in (circuit.simulate, circuit.encrypt_run_decrypt):
        with pytest.raises(ValueError, match=cause):
            run(*arguments)


def test_bad_runs(circuit):
    with pytest.raises(ValueError, match=r"clear arguments \['weight'\]"):
        circuit.run(circuit.encrypt(0, [0, 0]))
    with pytest.raises(ValueError, match=r"v must be int2\[2\], but has the shape"):
        circuit.run(0, 0, weight=1)
    with pytest.raises(ValueError, match=r"must be an encrypted value.*composable=True"):
        circuit.server.run(0, [0, 0], weight=1, evaluation_keys=circuit.client.evaluation_keys)


def test_the_halves_work_apart(circuit, tmp_path):
    circuit.keygen()
    circuit.client.save(tmp_path / "client")
    circuit.server.save(tmp_path / "server")
    circuit.client.secret_key.save(tmp_path / "secret")
    assert stat.S_IMODE((tmp_path / "secret").stat().st_mode) == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["client", "secret", "server"]

    client = ls.Client.load(tmp_path / "client", secret_key=ls.SecretKey.load(tmp_path / "secret"))
    request = pickle.dumps((client.encrypt(5, [-2, 1]), circuit.client.evaluation_keys))
    values, keys = pickle.loads(request)
    results = ls.Server.load(tmp_path / "server").run(values, evaluation_keys=keys, weight=-3)
    assert_score(client.decrypt([ls.Value.deserialize(value.serialize()) for value in results]))

    with pytest.raises(TypeError, match="not pickled"):
        pickle.dumps(client.secret_key)
    with pytest.raises(ls.KeyMismatchError, match="keygen"):
        ls.Client.load(tmp_path / "client").encrypt(5, [-2, 1])
    with pytest.raises(ls.FormatError, match="secret"):
        ls.load(tmp_path / "secret")


def test_a_loaded_circuit_has_the_plan_and_no_keys(circuit, tmp_path):
    circuit.save(tmp_path / "program")
    loaded = ls.load(tmp_path / "program")
    assert loaded.stats == circuit.stats
    assert_score(loaded.simulate(5, [-2, 1], -3))
    loaded.encrypt(0, [0, 0])
    with pytest.raises(ls.KeyMismatchError):
        loaded.decrypt(circuit.encrypt(5, [-2, 1]))


def test_reports(circuit):
    stats = circuit.stats
    circuit.keygen()
    assert stats.log2_p_fail <= -128 and stats.security_bits >= 128
    assert stats.key_bytes == len(circuit.client.evaluation_keys.serialize())
    assert stats.input_bytes == sum(len(v.serialize()) for v in circuit.encrypt(0, [0, 0]))
    assert set(stats.strategies) <= {*ls.strategies(), "sanitize"}
    assert "SQUARES[x]" in str(circuit) and "fhe.lookup" in circuit.mlir


def test_functions_and_compatible_circuits_share_keys():
    functions = {"up": lambda x: (x + 1) % 4, "flip": lambda x: 3 - x}
    both = ls.compile(functions, ls.uint2, composable=True)
    later = ls.compile(lambda x: (x + 2) % 4, ls.uint2, compatible_with=both)
    value = both["flip"].run(both["up"].run(both["up"].encrypt(3)))
    assert later.decrypt(later.run(value)) == 1
    with pytest.raises(ValueError, match="choose one of the functions up, flip"):
        both.encrypt(1)


def test_a_float_does_not_round_a_wide_integer_beside_it():
    circuit = ls.compile(lambda v: v[0], ls.uint64[2])
    assert circuit.simulate([2**60, 2.0]) == 2**60
    with pytest.raises(ls.ArgumentError, match="an integer that no float holds"):
        circuit.simulate([2**60 + 1, 2.0])


def test_fixed_point_and_wide_numbers():
    circuit = ls.compile(lambda x, n: (x + 0.5, n), ls.fixed(2, 2), ls.uint(70)[1])
    real, wide = circuit.simulate(-0.8, [2**69])
    assert (real, wide.tolist(), wide.dtype) == (-0.25, [2**69], object)


def test_bytes_are_a_vector_and_text_is_not():
    circuit = ls.compile(lambda word: word[0] + word[1], ls.uint8[2], public_key=True)
    assert circuit.run_many([b"ab", (b"ac",)]) == [195, 196]
    assert ls.compile(lambda word: word[1], inputset=[b"ab"]).simulate(b"yz") == ord("z")
    assert circuit.decrypt(circuit.run(circuit.client.public_key.encrypt(word=b"\1\0"))) == 1
    with pytest.raises(ls.ArgumentError, match=r"is text; try its \.encode"):
        circuit.simulate("ab")


def test_simulate_checks_promises():
    circuit = ls.compile(lambda x: ls.assume(x, 0, 2) + 1, ls.uint3)
    assert circuit.simulate(2) == 3
    with pytest.raises(ValueError, match=r"ls\.assume"):
        circuit.simulate(3)


def test_an_mlir_file(circuit, tmp_path):
    (tmp_path / "score.mlir").write_text(circuit.mlir)
    assert_score(ls.compile(tmp_path / "score.mlir").simulate(5, [-2, 1], -3))
    (tmp_path / "bad.mlir").write_text("\nfunc.func nonsense")
    with pytest.raises(ls.CompileError, match=r"bad\.mlir:2"):
        ls.compile(tmp_path / "bad.mlir")


@pytest.mark.parametrize(
    "options",
    [
        {"p_fail": 0},
        {"threads": 0},
        {"prefer": "x y"},
        {"max_key_bytes": "1"},
        {"compatible_with": 1},
    ],
)
def test_bad_options(options):
    with pytest.raises(ls.CompileError, match=next(iter(options))):
        ls.compile(score, **options)


def test_a_crash_of_the_compiler_is_an_error(monkeypatch, tmp_path):
    (crashing := tmp_path / "crashing").write_text("#!/bin/sh\nkill -KILL $$\n")
    crashing.chmod(0o700)
    monkeypatch.setattr(tool, "_TOOL", crashing)
    with pytest.raises(ls.CompileError, match=r"the compiler stopped \(Killed\)"):
        ls.compile(score)


def shifted(offset):
    return ls.compile(lambda x: (x + offset) % 3, ls.uint2).encrypt_run_decrypt(3)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_a_forked_child():
    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        assert list(threads.map(shifted, [1, 2])) == [1, 2]
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(shifted, [4]).get(timeout=120) == 1
