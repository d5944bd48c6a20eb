"""Each strategy, forced, on every input under simulation and on some under encryption."""

import numpy as np
import pytest
from harness import assert_agrees, check, every_input, samples, scrambled

import lutsmith as ls


def lookup(bits, count=1):
    def case(signed):
        tables = [scrambled(2**bits, bits - i, signed) for i in range(count)]
        return lambda x: tuple(table[x] for table in tables), [bits]

    return case


def operation(function, *widths):
    return lambda signed: (function, widths)


def carries(a, b):
    return a + b, a - b, a < b


def choose(a, b, c, i):
    return np.stack([a, b, c, a])[i]


def low_bits_of_a_sum(signed):
    table = scrambled(8, 3, signed)
    return lambda a, b: table[(a + b) % 8], [5, 4]


def table_of_xor(signed):
    table = scrambled(8, 3, signed)
    return lambda a, b: table[table[a] ^ b], [3, 3]


def count_ones(x):
    x = (x & 0x55) + (x >> 1 & 0x55)
    x = (x & 0x33) + (x >> 2 & 0x33)
    return (x + (x >> 4)) & 0x0F


def rounds(a, b):
    for key in 3, 9, 4, 7:
        a, b = b, (a * b + key) % 7
    return b


CASES = {
    "pbs": lookup(4),
    "many-lut": lookup(3, count=2),
    "many-lut-blocks": lookup(3, count=2),
    "mvb": lookup(4, count=3),
    "extended-pbs": lookup(6),
    "fdfb-chain": lookup(4),
    "fdfb-pubmux": lookup(4),
    "fdfb-tensor": lookup(3),
    "bit-slice": low_bits_of_a_sum,
    "tree": lookup(6),
    "ggsw-bootstrap": lookup(5),
    "unfolded-mvb": lookup(5),
    "wopbs": lookup(10),
    "hybrid-lut": table_of_xor,
    "automaton": operation(lambda a, b: (a < b, a + b), 5, 5),
    "chain": operation(carries, 5, 5),
    "ripple-carry": operation(carries, 5, 5),
    "parallel-prefix": operation(carries, 7, 4),
    "delayed-carry": operation(lambda a, b: (5 * a - b) >> 2, 5, 5),
    "accumulate": operation(lambda a, b: (37 * a - 5 * b) >> 6, 5, 5),
    "digitwise": operation(lambda a, b: (a & b, a | b, a == b), 5, 5),
    "xor-add": operation(lambda a, b: a ^ b ^ a >> 1, 5, 5),
    "clear-weights": operation(lambda a, weight: a * weight, 5, -5),
    "quarter-square": operation(lambda a, b: a * b, 3, 3),
    "long-multiply": operation(lambda a, b: a * b, 5, 4),
    "tensor-product": operation(lambda a, b: a * b, 3, 3),
    "tbsr": operation(lambda a, b: (a * b, a + b), 3, 2),
    "reciprocal": operation(lambda a: (a // 7, a % -11), 8),
    "long-division": operation(lambda a, b: divmod(a, b) if b else (0, 0), 4, 3),
    "barrel-shift": operation(lambda a, n: (a << n % 4, a >> n % 8), 5, 3),
    "select-tree": operation(choose, 3, 3, 2, 2),
    "logic-cuts": operation(lambda a, b: a & b ^ a >> 1 & b >> 2 ^ (a | b >> 1), 5, 5),
    "cmux-select": operation(lambda a, b: (max(a, b), a if b & 1 else -b), 5, 5),
    "cmux-division": operation(lambda a, b: divmod(a, b) if b else (0, 0), 5, 4),
    "radix-division": operation(lambda a, b: divmod(a, b) if b else (0, 0), 6, 4),
    "fused-automaton": operation(lambda a, b: ((a ^ b >> 1) + b < a, min(a + 3, b)), 5, 5),
    "bit-heap": operation(lambda a, b: ((a ^ b) + (a & b >> 1) + 9 * a + b + 77) % 2**12, 12, 12),
    "field-sum": operation(count_ones, 8),
    "clear-index": operation(lambda a, i: np.stack([a, a + 1, -a, a >> 1])[i], 5, -2),
    "subroutine": operation(rounds, 3, 3),
    "block-key": lookup(3),
    "unfolded": lookup(3),
    "automorphism": lookup(2),
    "ring-key-switch": lookup(3),
    "seeded-key-switch": lookup(3),
    "classic-circuit-bootstrap": lookup(2),
}
"""The function and its arguments' widths, given signedness. A negative width is a clear one."""

APPROXIMATE = ["truncate", "rough-round"]


def types_of(widths, signed):
    types = [(ls.sint if signed else ls.uint)(abs(width)) for width in widths]
    return [ls.clear(t) if width < 0 else t for t, width in zip(types, widths, strict=True)]


def test_every_strategy_is_forced_here():
    """But for that of trees, which tests/ml/test_model_plans.py forces."""
    assert sorted([*CASES, *APPROXIMATE, "ranked-forest"]) == sorted(ls.strategies())


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("strategy", CASES)
def test_forced(strategy, signed):
    function, widths = CASES[strategy](signed)
    types = types_of(widths, signed)
    # Signed numbers take the same operations and more, so only they are worth making keys for.
    options = {"prefer": strategy, "threads": 1}
    circuit = check(function, *types, simulated=2**10, encrypted=int(signed), **options)
    assert circuit.stats.strategies[strategy] > 0


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("strategy", CASES)
def test_forced_between_composable_ports(strategy, signed):
    function, widths = CASES[strategy](signed)
    types = types_of(widths, signed)
    circuit = check(function, *types, simulated=2**10, prefer=strategy, composable=True)
    assert circuit.stats.strategies[strategy] > 0


@pytest.mark.parametrize("strategy", ["long-division", "cmux-division", "radix-division"])
@pytest.mark.parametrize("divisors", [(-1, 1), (-5, 5), (5, 5), (4, 5)])
def test_a_divisor_whose_magnitude_hardly_varies(strategy, divisors):
    def divide(a, b):
        return *divmod(a, divisors[0] if b else divisors[1]), a // (3 + b)

    check(divide, ls.uint(20), ls.boolean, simulated=64, prefer=strategy)


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("strategy", [*APPROXIMATE, None])
def test_an_approximate_shift_is_within_one(strategy, signed):
    types = types_of([5, 5], signed)
    circuit = ls.compile(lambda a, b: ls.approximate_shift(27 * a + b, 7), *types, prefer=strategy)
    assert strategy is None or circuit.stats.strategies[strategy] > 0
    for run, points in [
        (circuit.simulate, every_input(types)),
        (circuit.encrypt_run_decrypt, samples(types, 4)),
    ]:
        for a, b in points:
            assert abs(run(a, b) - ((27 * a + b) >> 7)) <= 1


@pytest.mark.parametrize("strategy", ["many-lut", "many-lut-blocks", "mvb"])
def test_tables_of_one_input_share_a_rotation(strategy):
    function, _ = lookup(2, count=2)(signed=False)
    circuit = ls.compile(function, ls.uint2, prefer=strategy, threads=1)
    assert circuit.stats.blind_rotations == 1
    assert_agrees(circuit.simulate, function, every_input([ls.uint2]))
