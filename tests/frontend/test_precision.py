"""No operation magnifies the rounding of a fixed-point value. The answers are rational."""

import math
from fractions import Fraction

import numpy as np
import pytest
from oracle import agrees, case, close, prepare, refused, run

import lutsmith as ls

MONEY, NUMBER, SMALL = ls.fixed(21, 8), ls.fixed(8, 8), ls.fixed(4, 4)
RATES = [0.0025, 0.001, 0.07, 1.001]
WEIGHTS = np.random.default_rng(0).normal(size=(2, 1, 3))


def by_line(*functions):
    return pytest.mark.parametrize(
        "function", functions, ids=lambda f: str(f.__code__.co_firstlineno)
    )


def widest(source, *types):
    """The most bits that any integer of the traced function may have."""
    (function,) = prepare(source, *types).functions
    return max(abs(end).bit_length() for node in function.nodes for end in node.interval)


@pytest.mark.parametrize("factor", [0.0025, 1.001, 1 / 3, -math.pi, 1e-9, 123456.789])
def test_a_constant_has_the_bits_that_it_needs(factor):
    assert close(lambda p: (p * factor, p / factor, factor / (abs(p) + 1)), MONEY) == [8] * 3


def test_a_small_rate_is_planned_and_runs():
    assert ls.compile(lambda p: p * 0.0025, MONEY).simulate(1e6) == 2500
    assert ls.compile(lambda x: x * 0.01 * 300, SMALL).encrypt_run_decrypt(-2.5) == -7.5


def test_a_constant_that_the_fraction_holds_adds_only_its_own_bits():
    assert close(lambda x: (x * 2.0, x * 0.5, x * 0.375, x * x * 0.3), NUMBER) == [8, 9, 11, 16]


@by_line(
    lambda p, i: p * (0.0025 if i else 0.001),
    lambda p, i: p * RATES[i],
    lambda p, i: p / RATES[i],
    lambda p, i: p * {0: 0.001, 1: math.pi}.get(i, 0.07),
    lambda p, i: p * np.where(i > 1, RATES, 0.3),
    lambda p, i: p * (p * 0 + 0.0025),
    lambda p, i: p * min(abs(p) + 0.001, 0.0025),
    lambda p, i: p * [p / 10**6, 0.0025, 0.3, 0.7][i],
    lambda p, i: p / np.array(RATES),
)
def test_a_constant_may_be_chosen_first_and_multiplied_later(function):
    close(function, MONEY, ls.uint2)


def test_arrays_that_the_function_fills_keep_their_constants():
    def filled(p, i, dtype=float):
        rates, more = np.full(4, 0.0025, dtype), np.zeros(2, dtype)
        rates[i] = p * 1e-7
        more[0], more[1] = 0.001, p
        return p * rates, more * p

    close(filled, MONEY, ls.uint2, like=lambda p, i: filled(p, i, object))


@by_line(
    lambda v: v @ WEIGHTS[:, 0].T,
    lambda v: np.dot(v * 0.3, RATES[:3]),
    lambda v: np.convolve(v, np.array([0.1, 0.2, 0.7], object)),
    lambda v: np.polyval([1e-7, -0.003, 0.1, 7.7], v / 64),
    lambda v: np.cumsum(v * 0.1) * 1000,
    lambda v: np.prod(v * 0.001),
    lambda v: (1 + v * 1e-7) ** 12 * v,
    lambda v: ((v - v.mean()) ** 2).mean(),
    lambda v: np.sort(v * math.pi) * 1000,
    lambda v: v[0] / (abs(v[1]) + 1) * v[2],
    lambda v: v[0] / ((abs(v[1]) + 1) / (abs(v[2]) + 1)),
)
def test_the_errors_of_many_terms_do_not_add_up(function):
    close(function, MONEY[3])


def test_products_of_tensors_with_float_weights():
    def layers(v):
        return ls.conv(v[None], WEIGHTS, [0.1, 0.3]), np.einsum("j,j,j", v, RATES[:3], RATES[1:])

    def spelled_out(v):
        return WEIGHTS[:, 0] @ v + [0.1, 0.3], np.sum(v * RATES[:3] * RATES[1:])

    close(layers, MONEY[3], like=spelled_out)
    close(lambda v: v @ [math.pi, -math.e, 1e-30], ls.fixed(70, 8)[3])


@pytest.mark.parametrize("weights", [RATES, [math.pi, 1, math.e, 1e-3], [1, 2, 4, 0]])
def test_weighted_averages(weights):
    def exact(v):
        return v @ weights / sum(map(Fraction, weights))

    close(lambda v: np.average(v, weights=weights) * 1000, MONEY[4], like=lambda v: exact(v) * 1000)


def test_statistics_may_be_multiplied():
    def scaled(v):
        return np.quantile(v, 0.3) * 1000, (v * 0.3).var() * 1000, v.std() * 1000

    def exact(v):
        low, middle, _ = sorted(v)
        variance = ((v - v.mean()) ** 2).mean()
        root = Fraction(math.isqrt(math.floor(variance * 4**64)), 2**64)
        return (low + (middle - low) * 0.6) * 1000, variance * 90, root * 1000

    assert close(scaled, MONEY[3], like=exact) == [8, 16, 8]


@by_line(
    lambda x, p: p * math.exp(-0.05 * x),
    lambda x, p: p * 1.05**x,
    lambda x, p: p * math.sin((0.7 - x) / math.e + 0.1),
    lambda x, p: p * np.interp(x, [0, 3], [0.001, 0.0025]),
    lambda x, p: p / math.exp(x),
    lambda x, p: p * math.sqrt(abs(x / 3)),
    lambda x, p: p * math.log(x * 0.01) if x > 0 else p,
    lambda x, p: p * round(x, 2),
    lambda x, p: p * ls.assume(x / (abs(x) + 1), -0.9, 0.9),
)
def test_functions_may_be_multiplied(function):
    close(function, SMALL, MONEY, like=lambda x, p: function(float(x), p))


def compound(x):
    for _ in range(30):
        x = x * 1.05
    return x


def add_interest(x):
    for _ in range(30):
        x += x * 0.05
    return x


def repay(x):
    for _ in range(30):
        x = x * 1.004 - 100.1
    return x


def grow_while_small(x):
    for _ in range(30):
        if x < 1000:
            x *= 1.05
    return x


def count_up(x):
    for _ in range(300):
        x += 0.001
    return x


@pytest.mark.parametrize("loop", [compound, add_interest, repay, grow_while_small, count_up])
def test_loops_keep_their_fraction_and_stay_narrow(loop):
    assert close(loop, MONEY) == [8]
    assert widest(loop, MONEY) <= 128


@pytest.mark.parametrize("loop", [compound, add_interest])
def test_repeated_factors_become_one_product(loop):
    (function,) = prepare(loop, MONEY).functions
    products = [n for n in function.nodes if n.name == "mul" and n.operands[1].interval != (1, 1)]
    assert len(products) == 1


def test_a_chain_of_quotients_does_not_widen():
    def newton(turns):
        def root(a):
            y = a = max(a, 1)
            for _ in range(turns):
                y = max((y + a / y) / 2, 0.5)
            return y

        return root

    close(newton(8), NUMBER, like=lambda a: math.sqrt(max(a, 1)))
    assert widest(newton(16), NUMBER) <= widest(newton(8), NUMBER) + 2


def test_repeated_squares_end():
    def squares(x):
        x = x * 0.001
        for _ in range(40):
            x = x * x + 0.1
        return x

    close(squares, NUMBER, like=lambda x: squares(float(x)))


@case(ls.fixed(6, 2))
def test_ties_of_short_constants_are_decided_exactly(x):
    tenth = x / 10
    compared = x * 0.1 >= 3, tenth == 0.3, tenth < x / 7, x * 1e-12 > 0, tenth < math.inf
    whole = int(tenth), round(tenth), math.floor(x * 0.1), math.ceil(x / 3), NUMBER(x / 3)
    return compared, whole, round(x, 1) == 0.2, round(x, -1), np.argmax([tenth, 0.3, x / -3])


@case(SMALL)
def test_long_constants_are_decided_finely(x):
    y = x * math.pi + math.e
    return y > 0, int(y), round(y), math.ceil(y), y // 0.7, np.argsort([y, x, 0.3])


@pytest.mark.parametrize("divisor", [0.1, -0.3, 0.001, math.tau, np.array([0.1, -0.7])])
@pytest.mark.parametrize("type", [SMALL, ls.fixed(30, 8)])
def test_floor_division_by_a_float_is_pythons(divisor, type):
    agrees(lambda x: x // divisor, type)
    close(lambda x: x % divisor * 1000, type, like=lambda x: float(x) % divisor * 1000)


def test_floor_division_of_unrounded_values():
    close(lambda x: (x / 3 // 0.7, x * 0.3 % 0.7 * 1000, 100.3 % (abs(x) + 1) * 1000), MONEY)


def test_digits_are_rounded_at_any_width():
    close(lambda p: round(p, 2) * 100, MONEY, like=lambda p: round(p * 100))


def log_of_excess(x):
    excess = math.exp(x) - 1.5
    return math.log(excess) if excess > 0 else 0.0


@by_line(
    lambda x: math.log(1 / (1 + math.exp(-x))),
    lambda x: 100 * math.log(math.exp(x)),
    lambda x: 100 * math.asin(math.sin(x)),
    lambda x: 100 * math.log(max(math.exp(x) * (x * 0.3), 1e-6)),
    lambda x: 100 * math.tanh(math.log1p(math.exp(x))),
    log_of_excess,
)
def test_a_function_of_a_function_of_one_value_is_not_rounded_between(function):
    close(function, SMALL, like=lambda x: function(float(x)))


def softmax(x, y):
    powers = np.exp(np.stack([x * math.pi / 8 - y / 7, y * math.e / 8 + x / 7]))
    return powers / powers.sum()


def listed_softmax(x, y):
    logits = [x * math.pi / 8 - y / 7, y * math.e / 8 + x / 7, 0.25]
    powers = [np.exp(logit - max(logits)) for logit in logits]
    return tuple(power / sum(powers) for power in powers)


@by_line(
    lambda x, y: np.exp(x * math.pi / 8 + y / 7),
    lambda x, y: np.hypot(x * math.pi / 8, y * math.e / 8),
    lambda x, y: np.tanh(x * math.pi + y / 7) * 8,
    lambda x, y: 1 / (1 + np.exp(x * math.pi / 4 + y / 7)),
    lambda x, y: np.log(1 + np.exp(x * math.pi / 8 + y / 7)),
    lambda x, y: np.sqrt(1 + np.exp(x * math.pi / 8 + y / 7)),
    softmax,
    listed_softmax,
)
def test_a_table_of_a_rounded_argument_is_fine_enough(function):
    close(function, SMALL, SMALL, like=lambda x, y: function(float(x), float(y)))


@by_line(
    lambda x, y: np.log(max(x, 0.004) / max(y, 1)),
    lambda x, y: np.tanh(x * math.pi / 8 + y / 7) * 1000,
    lambda x, y: np.tanh(x * math.pi / 8 + y / 7) * 1000 > x,
    lambda x, y: ls.fixed(4, 20)(np.tanh(x * math.pi / 8 + y / 7)),
)
def test_refuses_a_table_that_cannot_be_fine_enough(function):
    refused("argument had to be rounded", function, ls.fixed(4, 8), ls.fixed(4, 8))


def test_a_jump_in_a_table_is_no_error():
    step = ls.univariate(lambda z: 100 if z > 0.2 else 0)
    agrees(lambda x, y: step(x * math.pi / 8 + y * 4), ls.fixed(1, 1), ls.fixed(2, 1))


def test_functions_of_functions_take_tensors():
    def loss(v):
        return -np.log(1 / (1 + np.exp(-v))).sum()

    close(loss, SMALL[2, 2], like=lambda v: loss(v.astype(float)))


def test_a_small_constant_keeps_a_root_from_zero():
    def normalised(v):
        return (v - v.mean()) / np.sqrt(v.var() + 1e-5)

    close(normalised, SMALL[3], like=lambda v: normalised(v.astype(float)))


@pytest.mark.parametrize("factor", [0.3, math.pi])
@by_line(
    lambda y: 1 / y if y != 0 else 0,
    lambda y: 1 / (y * y) if y else 0,
    lambda y: 1 / (1 - y) if y < 1 else 0,
    lambda y: 5 // y if y else 0,
    lambda y: math.sqrt(y) if y >= 0 else 0,
    lambda y: math.log(abs(y)) if y else 0,
    lambda y: math.asin(y) if -1 <= y <= 1 else 0,
    lambda y: [3, 1, 4][int(y)] if 0 <= y < 3 else 0,
    lambda y: [3, 1, 4][round(y)] if 0 <= y <= 2 else 0,
)
def test_guards_narrow_unrounded_values(function, factor):
    close(lambda x: function(x * factor + 0.11), SMALL)


def test_a_promise_about_an_unrounded_value_is_checked():
    circuit = ls.compile(lambda x: ls.assume(x * 0.1, 0, 0.3) * 10, SMALL)
    assert circuit.simulate(3) == 3
    with pytest.raises(ValueError, match="promised"):
        circuit.simulate(3.0625)


def test_declared_results():
    def blend(x: NUMBER, y: NUMBER) -> NUMBER:
        return x * 0.3 + y * 0.7

    def finer(x: NUMBER) -> ls.fixed(8, 20):
        return x * 0.3

    def capped(x: NUMBER) -> NUMBER:
        y = x + 0.3
        return y if y < 128 else 0

    def raised(x: NUMBER) -> NUMBER:
        y = x * math.pi + math.e * abs(x) - 400
        return min(y if y >= -128 else 0, 0)

    assert close(blend) + close(finer) + close(capped) + close(raised) == [8, 20, 8, 8]


def test_a_result_can_be_fed_back():
    circuit = ls.compile(lambda x: x * 0.9 + 0.1, ls.fixed(3, 2), composable=True)
    twice = circuit.decrypt(circuit.run(circuit.run(circuit.encrypt(-4))))
    assert twice == -3  # -3.5, and then -3.05.


def test_flow_files_keep_constants_across_calls(tmp_path):
    file = tmp_path / "fees.flow"
    file.write_text("""
        table rates = [0.0025, 0.001, 0.07, 1.001]
        circuit monthly(rate: fixed(4, 8)) -> r { r = rate / 12 }
        circuit main(p: fixed(21, 8), i: uint2) -> (a, b) { a = p * rates[i] b = p * monthly(0.05) }
    """)
    close(file, like=lambda p, i: (p * RATES[i], p * 0.05 / 12))


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        ("divisor may be zero", lambda x: x / 0.0),
        ("divisor may be zero", lambda x: x / np.array([0, 0.3])),
        ("divisor may be zero", lambda x: [1 / (x * 0.3), x][1]),
        ("NaN", lambda x: x * 0.3 < math.nan),
        ("more than 1024 bits", lambda x: (x * math.pi) ** 1000),
    ],
)
def test_refusals(cause, function):
    refused(cause, function, MONEY)


@pytest.mark.parametrize(
    ("error", "function"),
    [
        (ZeroDivisionError, lambda x: x % np.array([0, 0.3])),
        (ValueError, lambda x: np.sqrt(x * math.pi)),
    ],
)
def test_an_undefined_result_raises(error, function):
    with pytest.raises(error):
        run(prepare(function, MONEY).functions[0], [[-256]])
