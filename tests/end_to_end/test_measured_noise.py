"""The compiler's account of noise, held against real ciphertexts.

Each program ends in `probe`, whose bootstrap shows the noise that reaches it. Where noises may be
equal, the sums are long enough that a charge for independent ones would be several times too low.
"""

import math

import numpy as np
import pytest
from harness import rolling_short_loops, scrambled

import lutsmith as ls

NEGACYCLIC = np.array([0, 1, 1, 0])
TABLE, OTHER = scrambled(64, 2), scrambled(32, 2)
ENTRIES = [1, 0, 0, 1]


def probe(value):
    with ls.prefer("pbs"):
        return NEGACYCLIC[value % 4]


def gadget(base_log, levels):
    return {"base_log": base_log, "levels": levels}


def compiled(function, *types, key=(), pins=(), **options):
    """Under a key that is short enough to be quick."""
    small = {"dimension": 64, "log2_noise": -28, **dict(key)}
    ring = {"glwe_dimension": 1, "polynomial_size": 1024, "log2_noise": -50}
    parameters = {**ring, "small_keys": [small], **dict(pins)}
    options |= {"parameters": parameters, "allow_insecure": True, "threads": 1, "p_fail": 2**-40}
    return ls.compile(function, *types, **options)


def assert_bounded(circuit, *arguments, runs=30, line=probe.__code__.co_firstlineno + 2):
    table = circuit.measure_noise(*arguments, runs=runs)
    probed = [noise for noise in table if noise.line == line]
    assert probed, table
    for noise in probed:
        # A fifth for the luck of the key, and five standard errors.
        slack = 1.2 + 5 * math.sqrt(2 / noise.samples)
        assert noise.measured_before_switching < slack * noise.predicted_before_switching, table
        assert noise.measured < slack * noise.predicted, table


def forced(strategy, function):
    """Results are added in pairs, so that the probe cannot become part of their table."""

    def program(*arguments):
        with ls.prefer(strategy):
            results = function(*arguments)
        return probe(results[::2] + results[1::2])

    return program


LANES, ONES = np.arange(8), np.ones(8, int)
SIX = 63 * ONES
TECHNIQUES = [
    ("many-lut-blocks", lambda x: TABLE[x] + OTHER[x][::-1] * 2, ls.uint2, [LANES % 4]),
    ("fdfb-pubmux", lambda x: TABLE[x], ls.uint4, [2 * LANES]),
    ("fdfb-tensor", lambda x: TABLE[x], ls.uint4, [2 * LANES]),
    ("ggsw-bootstrap", lambda x: TABLE[x], ls.uint6, [9 * LANES]),
    ("unfolded-mvb", lambda x: TABLE[x], ls.uint6, [9 * LANES]),
    ("tensor-product", lambda a, b: a * b, ls.uint2, [3 * ONES] * 2),
    ("tensor-product", lambda a, b: (a + b) * (a + b), ls.uint2, [3 * ONES] * 2),
    ("tbsr", lambda a, b: a * b, ls.uint3, [7 * ONES] * 2),
    # These read a selector several times on one path.
    ("fused-automaton", lambda a, b: (a ^ a >> 1 ^ b) + (a & b >> 1) + b >> 4, ls.uint6, [SIX] * 2),
    ("bit-heap", lambda a, b: ((a ^ a >> 1 ^ b) + 3 * a + 5 * b) % 64 >> 4, ls.uint6, [SIX] * 2),
    ("automaton", lambda a, b: a * b >> 8, ls.uint12, [4095 * ONES] * 2),
    ("cmux-select", lambda a, b: np.maximum(np.minimum(a, b), 2), ls.uint2, [ONES, 3 * ONES]),
    ("logic-cuts", lambda a, b: a & b ^ a >> 1 & b, ls.uint2, [3 * ONES] * 2),
    # A sum of selectors is largest when every subtracted one is set, or every added one.
    ("hybrid-lut", lambda a, b: TABLE[a ^ b], ls.uint3, [0 * ONES, 7 * ONES]),
    ("hybrid-lut", lambda a, b, c: TABLE[a ^ b ^ c], ls.uint3, [7 * ONES, 0 * ONES, 7 * ONES]),
    ("hybrid-lut", lambda a, b, c, d: TABLE[a ^ b ^ c ^ d], ls.uint3, [0 * ONES, 7 * ONES] * 2),
]


@pytest.mark.parametrize("composable", [False, True])
@pytest.mark.parametrize(("strategy", "function", "type", "arguments"), TECHNIQUES)
def test_a_technique(strategy, function, type, arguments, composable):
    types = [type[8]] * len(arguments)
    circuit = compiled(forced(strategy, function), *types, composable=composable)
    assert strategy in circuit.stats.strategies
    assert_bounded(circuit, *arguments, runs=16)


@pytest.mark.parametrize(
    "key",
    [
        *({"switching": name} for name in ("expanded", "seeded", "in_ring")),
        *({"rotating": f"in_{group}"} for group in ("pairs", "triples", "quadruples")),
        {"rotating": "by_automorphisms"},
    ],
    ids=str,
)
def test_a_kind_of_key(key):
    program = forced("pbs", lambda x: TABLE[x])
    circuit = compiled(program, ls.uint2[32], key={**key, "dimension": 192, "log2_noise": -22})
    assert key.items() <= circuit.stats.parameters.small_keys[0].items()
    assert_bounded(circuit, np.arange(32) % 4, runs=12)


@pytest.mark.parametrize("rotating", ["singly", "in_pairs", "by_automorphisms"])
def test_a_sum_of_rotations_of_one_ciphertext(rotating):
    def program(x):
        with ls.prefer("pbs"):
            copies = TABLE[np.broadcast_to(x, (64,))]
        return probe(copies.sum())

    circuit = compiled(program, ls.uint2, key={"rotating": rotating, "dimension": 16})
    assert circuit.stats.blind_rotations > 64
    assert_bounded(circuit, 3, runs=15)


def test_the_classic_circuit_bootstrap():
    program = forced("wopbs", lambda x: TABLE[x])
    # No selector from the client fits the budget, so the server must make them.
    options = {"prefer": "classic-circuit-bootstrap", "max_input_bytes": 2000}
    circuit = compiled(program, ls.uint2[4], **options)
    assert circuit.stats.strategies["classic-circuit-bootstrap"] == 8
    assert_bounded(circuit, [3, 3, 3, 3], runs=48)


@pytest.mark.parametrize("is_fresh", [False, True])
def test_a_sum_of_tensor_products_that_share_an_operand(is_fresh):
    def program(a, v):
        with ls.prefer("pbs"):
            a = a if is_fresh else OTHER[a]
        with ls.prefer("tensor-product"):
            products = a * v
        return probe(products.sum())

    circuit = compiled(program, ls.uint2, ls.uint2[32])
    assert circuit.stats.strategies["tensor-product"] == 32
    assert_bounded(circuit, 3, [3] * 32)


@pytest.mark.parametrize(
    ("strategy", "lanes", "pins"),
    [
        ("tree", 384, {"trace": gadget(12, 2)}),
        ("unfolded-mvb", 256, {"trace": gadget(12, 2)}),
        ("ggsw-bootstrap", 64, {"trace": gadget(10, 4), "selectors": {"gadget": gadget(6, 3)}}),
    ],
)
def test_a_sum_over_lanes_that_pack_equal_entries(strategy, lanes, pins):
    """The pins make the packing, or the GGSW's rounding, the largest noise."""

    def program(v, i):
        with ls.prefer(strategy):
            entries = np.broadcast_to(v, (lanes, 4))[np.arange(lanes), i]
        return probe(entries.sum())

    key = {"dimension": 16, "rotation": gadget(12, 3)}
    circuit = compiled(program, ls.uint1[4], ls.uint2[lanes], key=key, pins=pins)
    assert circuit.stats.key_switches == lanes + 1
    assert_bounded(circuit, ENTRIES, [3] * lanes, runs=20)


@pytest.mark.parametrize("budget", [2**24, 4000], ids=["whole selectors", "lifted selectors"])
def test_a_sum_over_lanes_that_select_from_one_private_table(budget):
    """The rounding in a CMux depends on its operands alone, and not on its selector's noise."""

    def program(v, i):
        with ls.prefer("wopbs"):
            entries = v[i]
        with ls.prefer("accumulate"):
            total = entries.sum()
        return probe(total)

    pins = {"trace": gadget(10, 4)}
    circuit = compiled(program, ls.uint1[2], ls.uint1[64], pins=pins, max_input_bytes=budget)
    assert_bounded(circuit, [0, 1], [1] * 64, runs=12)


def test_a_sum_over_networks_that_share_a_subdiagram():
    tables = np.random.default_rng(0).integers(2, size=(64, 32))
    tables[:, 16:] = tables[0, 16:]

    def program(x):
        with ls.prefer("automaton"):
            entries = [table[x] for table in tables]
        return probe(sum(entries))

    # The budget makes the server lift the selectors, which the networks then do not share whole.
    pins = {"selectors": {"gadget": gadget(9, 2)}}
    circuit = compiled(program, ls.uint5, pins=pins, max_input_bytes=4000)
    assert (circuit.stats.strategies["automaton"], circuit.stats.blind_rotations) == (64, 1)
    assert_bounded(circuit, 31, runs=150)


def test_a_chain_of_selections_of_one_value():
    """Each CMux rounds the same difference, so their noises may be equal."""

    def program(x, y, conditions):
        for condition in conditions:
            with ls.prefer("cmux-select"):
                x = y if condition else x
        return probe(x)

    pins = {"selectors": {"gadget": gadget(4, 3)}}
    circuit = compiled(program, ls.uint2, ls.uint2, ls.uint1[24], pins=pins)
    assert circuit.stats.strategies["cmux-select"] >= 23
    assert_bounded(circuit, 1, 2, [0] * 24, runs=100)


def test_a_value_that_a_loop_carries():
    def program(x, k):
        for _ in range(40):
            x = (ENTRIES[(x + 3 * k) % 4] + 3 * x + k) % 4
        return x

    with rolling_short_loops():
        circuit = compiled(program, ls.uint2, ls.uint2, prefer="pbs")
    assert "fhe.loop" in circuit.mlir
    assert_bounded(circuit, 1, 3, runs=10, line=program.__code__.co_firstlineno + 2)


def test_what_a_call_takes_and_returns():
    def program(x, k):
        for key in 1, 2, 3, 1, 3:
            x = (ENTRIES[(x + 3 * k + key) % 4] + 3 * x + k) % 4
        return x

    circuit = compiled(program, ls.uint2, ls.uint2, prefer=["pbs", "subroutine"])
    assert_bounded(circuit, 1, 3, runs=20, line=program.__code__.co_firstlineno + 2)


@pytest.mark.parametrize("known", [0, 15])
def test_a_sum_of_networks_on_clear_selectors(known):
    """All the lanes get equal selectors, though each has a clear value of its own."""

    def program(x, clear):
        with ls.prefer("automaton"):
            entries = TABLE.reshape(16, 4)[clear, x]
        with ls.prefer("accumulate"):
            total = entries.sum()
        return probe(total)

    pins = {"selectors": {"gadget": gadget(4, 3)}}
    circuit = compiled(program, ls.uint2, ls.clear(ls.uint4[32]), pins=pins, sanitize=False)
    assert "tfhe.clear_selector" in circuit._origin.dialects["tfhe"]()
    assert_bounded(circuit, 3, [known] * 32, runs=60)
