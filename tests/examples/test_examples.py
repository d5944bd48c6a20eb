"""The examples, simulated on many inputs, and encrypted where that is quick."""

import hashlib
import json
import math
import random
import re
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import lutsmith as ls

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(name):
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


def rows(length, high):
    """Corners, rows with ties, and random rows."""
    draw = random.Random(1)
    yield from ([0] * length, [high] * length, list(range(length, 0, -1)))
    for _ in range(30):
        yield draw.choices([0, 1, high - 1, high], k=length)
        yield draw.choices(range(high + 1), k=length)


ALGORITHMS = {
    "sort": lambda row: tuple(sorted(row)),
    "maximum": max,
    "average": lambda row: math.floor(sum(row) % 256 / 5 * 256) / 256,
    "squares": lambda row: sum(x * x for x in row) % 256,
}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_processors_algorithms(name):
    circuit = ls.compile(EXAMPLES / "processor" / f"{name}.s8")
    for row in rows(5, 255):
        assert circuit.simulate(*row) == ALGORITHMS[name](row)
    row = [41, 7, 130, 7, 64]
    assert circuit.encrypt_run_decrypt(*row) == ALGORITHMS[name](row)


def test_array_assignment():
    circuit = ls.compile(EXAMPLES / "processor" / "assign.s8")
    for *row, value in rows(6, 255):
        for index in [*range(6), 16, 255]:
            expected = tuple(value if i == index else x for i, x in enumerate(row))
            assert circuit.simulate(*row, index, value) == expected
    assert circuit.encrypt_run_decrypt(1, 2, 3, 4, 5, 3, 200) == (1, 2, 3, 200, 5)


def test_neuron(capsys):
    example = load("neuron")
    circuit = ls.compile(example.neuron)
    draw = random.Random(1).randint
    for limit in [256, 2048] * 100:
        a, b = draw(-limit, limit) / 256, draw(-limit, limit) / 256
        exact = (1 + math.tanh((0.75 * a - 0.59375 * b) / 2)) / 2
        assert circuit.simulate(a, b) == pytest.approx(exact, abs=1.3 / 256)
    for a, b, expected in [(127, -128, 255 / 256), (-128, 127, 0)]:
        assert circuit.simulate(a, b) == expected
    example.main()
    assert float(capsys.readouterr().out) == 185 / 256


def test_auction(capsys):
    example = load("auction")
    circuit = ls.compile(example.auction)
    for bids in rows(8, 2**16 - 1):
        assert circuit.simulate(bids) == (bids.index(max(bids)), sorted(bids)[-2])
    example.main()
    assert capsys.readouterr().out == "bidder 3 wins, and pays 4800\n"


def test_aes_on_the_nist_vectors():
    """SP 800-38A, F.5.2."""
    aes = load("aes")
    key = list(bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c"))
    counters = aes.counters_from(0xF0F1F2F3F4F5F6F7F8F9FAFBFCFDFEFF, 4)
    ciphertext = bytes.fromhex(
        "874d6191b620e3261bef6864990db6ce 9806f66b7970fdff8617187bb9fffdff"
        "5ae4df3edbd5d35e5b4f09020db03eab 1e031dda2fbe03d1792170a0f3009cee"
    )
    message = bytes.fromhex(
        "6bc1bee22e409f96e93d7e117393172a ae2d8a571e03ac9c9eb76fac45af8e51"
        "30c81c46a35ce411e5fbc1191a0a52ef f69f2445df4f9b17ad2b417be66c3710"
    )
    result = aes.compile_for(blocks=4).simulate(key, counters, aes.to_blocks(ciphertext))
    assert bytes(result.ravel().tolist()) == message


def test_sha256():
    example = load("sha256")
    circuit = ls.compile(example.sha256)
    for message in b"abc", b"", b"\xff" * 55:
        digest = circuit.simulate(example.padded(message)).astype(">u4").tobytes()
        assert digest == hashlib.sha256(message).digest()


def test_key_value_store(capsys):
    example = load("key_value_store")
    example.main()
    assert capsys.readouterr().out.splitlines() == [
        f"account {example.ACCOUNTS[700]} holds 70000",
        "there is no account 7",
    ]


def test_pattern(capsys):
    example = load("pattern")
    circuit = ls.compile(example.counter_of("TATA"), ls.uint2[24])
    draw = random.Random(1)
    texts = ["".join(draw.choices(["TA", "TA", "AT", "CT", "AG"], k=12)) for _ in range(60)]
    for dna in ["TA" * 12, "C" * 24, *texts]:
        assert circuit.simulate(example.encode(dna)) == len(re.findall("(?=TATA)", dna))
    example.main()
    assert capsys.readouterr().out == "TATA occurs 4 times\n"


def test_lookup():
    example = load("lookup")
    circuit = ls.compile(example.lookup)
    for index in [0, 1, 2**19, 2**20 - 1, *np.random.default_rng(2).integers(2**20, size=20)]:
        assert circuit.simulate(index) == example.RECORDS[index]
    assert circuit.encrypt_run_decrypt(271_828) == example.RECORDS[271_828]


def test_payroll():
    circuit = ls.compile(load("payroll").payroll, public_key=True)
    for count, salary in enumerate(rows(8, 255)):
        women = count % 9
        theirs, others = salary[:women], salary[women:]
        gap = sum(others) // len(others) - sum(theirs) // women if 3 <= women <= 5 else 0
        assert circuit.simulate(salary, np.arange(8) < women) == {
            "mean": sum(salary) // 8,
            "median": sorted(salary)[3],
            "deviation": int(np.std(salary)),
            "gap": gap,
        }


def test_edit_distance():
    example = load("edit_distance")
    circuit = ls.compile(example.distance)
    known = [("kitten", "sitting", 3), ("", "absolute", 8), ("flaw", "lawn", 2), ("", "", 0)]
    for a, b, edits in [*known, ("saturday", "sunday", 3), ("abcdefgh", "hgfedcba", 8)]:
        assert circuit.simulate(example.padded(a), example.padded(b)) == edits


def test_credit_scores_from_a_spreadsheet(tmp_path):
    ls.compile(load("credit").score).build(tmp_path / "score")
    for verb in [
        ["keygen", "--secret", "secret", "--evaluation", "keys"],
        ["encrypt", "--secret", "secret", "-o", "in", f"@{EXAMPLES / 'applicants.csv'}"],
        ["run", "--evaluation", "keys", "--clear", "cutoff=600", "-o", "out", "in"],
        ["decrypt", "--secret", "secret", "out"],
    ]:
        printed = subprocess.check_output(["./score", *verb], cwd=tmp_path)
    assert json.loads(printed) == {
        "score": [220, 780, 540, 600],
        "approved": [False, True, False, True],
    }
