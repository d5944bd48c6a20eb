"""What the key holder can see of a result: its digits, and their noise."""

import numpy as np
import pytest
from harness import check
from scipy import stats

import lutsmith as ls

RUNS = 60
# A test of equal distributions fails by chance this rarely.
SIGNIFICANCE = 1e-7


def seen(circuit, rows, **clear):
    """The distinct lists of digits in the results, and each result's noise, limb by limb."""
    secret = circuit.client.secret_key._native
    views = np.array([secret.inspect(value._native) for value in circuit.run_many(rows, **clear)])
    return {tuple(digits) for digits in views[..., 0]}, views[..., 1]


def are_alike(first, second):
    (digits, noise), (other_digits, other_noise) = first, second
    chances = stats.ks_2samp(noise, other_noise).pvalue
    return len(digits | other_digits) == 1 and chances.min() > SIGNIFICANCE


@pytest.mark.parametrize("composable", [False, True])
@pytest.mark.parametrize("sanitize", [None, False])
def test_noise_does_not_tell_the_servers_weight(sanitize, composable):
    types = ls.uint2, ls.clear(ls.uint2)
    circuit = ls.compile(lambda x, w: x * w % 4, *types, sanitize=sanitize, composable=composable)

    def tells():
        # One ciphertext again and again, which averaging would strip of any mere added noise.
        rows = [circuit.encrypt(0)] * RUNS
        views = [seen(circuit, rows, w=weight) for weight in (0, 3)]
        assert views[0][0] == views[1][0]
        return not are_alike(*views)

    if sanitize is None:
        assert not tells()
    else:
        # For one ciphertext in twelve, the result's noise rounds to zero under both weights.
        assert any(tells() for _ in range(8))


@pytest.mark.parametrize("sanitize", [None, False])
def test_digits_do_not_tell_the_other_owners_inputs(sanitize):
    circuit = ls.compile(lambda v: v.sum(), ls.uint8[2], public_key=True, sanitize=sanitize)
    circuit.keygen()
    key = circuit.client.public_key
    views = [seen(circuit, [key.encrypt(v=v)] * (RUNS // 2)) for v in ([255, 1], [128, 128])]
    assert (views[0][0] == views[1][0]) == are_alike(*views) == (sanitize is None)


def test_equal_results_are_sanitised_apart():
    circuit = ls.compile(lambda x: (x + 1, x + 1), ls.uint2, sanitize=True)
    first, second = circuit.run(circuit.encrypt(1))
    assert first.serialize() != second.serialize()


@pytest.mark.parametrize(
    ("types", "options", "expected"),
    [
        ((ls.uint4, ls.uint4), {}, False),
        ((ls.uint4, ls.uint4), {"composable": True}, False),
        ((ls.uint4, ls.uint4), {"sanitize": True}, True),
        ((ls.uint4, ls.uint4), {"public_key": True}, True),
        ((ls.uint4, ls.clear(ls.uint4)), {}, True),
        ((ls.uint4, ls.clear(ls.uint4)), {"sanitize": False}, False),
    ],
)
def test_it_is_on_where_another_party_has_a_secret(types, options, expected):
    circuit = ls.compile(lambda a, b: a + b, *types, **options)
    assert ("sanitize" in circuit.stats.strategies) == expected


def test_it_is_priced():
    with_it, without = (ls.compile(abs, ls.int8, sanitize=flag).stats for flag in (True, False))
    assert with_it.blind_rotations >= without.blind_rotations + with_it.strategies["sanitize"]
    assert with_it.seconds > without.seconds
    assert with_it.log2_p_fail <= -128


@pytest.mark.parametrize("composable", [False, True])
@pytest.mark.parametrize(
    ("function", "type"),
    [
        (lambda a, b: a - b, ls.uint8),
        (lambda a, b: (a * b) % 32 + 1000, ls.int6),
        (lambda a, b: (a < b, 7, a), ls.integer(-3, 9)),
        (lambda a, b: np.cumsum(a) - b, ls.int3[3]),
        (lambda a, b: a + b + 2**70, ls.uint(40)),
    ],
)
def test_sanitised_results_are_pythons(function, type, composable):
    options = {"sanitize": True, "composable": composable, "threads": 1}
    # Composable results are encrypted in the test of the server's weight.
    check(function, type, type, encrypted=int(not composable), **options)


def test_keys_that_are_too_noisy_to_sanitise_are_named():
    first = ls.compile(lambda x: x ^ 1, ls.uint2, composable=True)
    types = ls.uint2, ls.clear(ls.uint2)
    with pytest.raises(ls.CompileError, match="compile the first with sanitize=True"):
        ls.compile(lambda x, w: x + w, *types, compatible_with=first)
    first = ls.compile(lambda x: x ^ 1, ls.uint2, composable=True, sanitize=True)
    check(lambda x, w: x + w, *types, encrypted=1, compatible_with=first)
