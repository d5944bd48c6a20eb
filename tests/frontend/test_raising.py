"""What Python would raise, a circuit raises: the same class, the message, and a note of the line.

Promises, and how a status travels between circuits, are in test_promises.py and in
end_to_end/test_exceptions.py.
"""

import itertools

import pytest
from oracle import outcome
from values import assert_same, lists, numbers, on_all, traced

import lutsmith as ls

SMALL, SIGNED = numbers(0, 3), numbers(-4, 4)
LISTS = ls.list(ls.uint2, up_to=3), lists(range(3), 3)


def raised_by(call, *arguments):
    try:
        call(*arguments)
    except Exception as error:
        return error
    pytest.fail(f"{arguments} raised nothing")


def line_in_python(error):
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    return last.tb_lineno


OPERATIONS = {
    "quotient": lambda a, b: a // b,
    "remainder": lambda a, b: a % b,
    "divmod": lambda a, b: divmod(7, a - b),
    "shift": lambda a, b: a << b,
    "list": lambda a, b: [a, 5, 6][b],
    "tuple": lambda a, b: (4, 5)[a + b],
    "text": lambda a, b: "abc"[a - b],
    "dict": lambda a, b: {1: a, -3: 7}[b],
    "empty": lambda a, b: max(x for x in (a, b) if x > 0),
    "left before right": lambda a, b: [1, 2][a] + 6 // b + {1: 2}[a],
    "short circuit": lambda a, b: b != 0 and a // b > 0 and [0, 1][a] == 1,
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_raises_what_it_does_in_python(name):
    function, (type, values) = OPERATIONS[name], SIGNED
    assert_same(traced(function, type, type), function, itertools.product(values, values))


@on_all(SIGNED, SMALL)
def test_raise_and_assert(a, b):
    if a < -2:
        raise OverflowError
    assert a != b, "they are equal"
    if a > 2:
        raise NotImplementedError("too large")
    return a + b


@on_all(LISTS)
def test_the_first_exception_in_a_loop_wins(v):
    for x in v:
        if x == 1:
            raise KeyError(x)
        if x == 2:
            raise TypeError("two")
    return 6 // len(v)


@on_all(SIGNED, SMALL)
def test_the_first_handler_that_matches_runs_or_else_does(a, b):
    steps = []
    try:
        steps.append([5, 6][a])
        steps.append(6 // b)
        steps.append({1: 7, 2: 8}[b])
    except IndexError:
        steps.append(-1)
    except (LookupError, ArithmeticError):
        steps.append(-2)
    else:
        steps.append(1 // (b - 2))
    return steps


@on_all(SIGNED, SMALL)
def test_finally_runs_after_a_handler_and_after_none(a, b):
    steps = []
    try:
        steps.append(a // b)
    except ZeroDivisionError:
        steps.append(-1)
    finally:
        steps.append(9)
    return steps


@on_all(SIGNED, SMALL)
def test_an_exception_passes_through_finally(a, b):
    steps = []
    try:
        steps.append(a // b)
    finally:
        steps.append(9)
    return steps


def positive(x):
    if x <= 0:
        raise ValueError(f"{x} is not positive")
    return x


@on_all(SIGNED, SMALL)
def test_an_inner_handler_raises_again_or_raises_another(a, b):
    try:
        try:
            return positive(a) // b
        except ValueError as error:
            if b > 1:
                raise
            raise KeyError("other") from error
    except KeyError:
        return [7][b]


@on_all(LISTS)
def test_a_handler_continues_or_breaks_a_loop(v):
    total = 0
    for x in v:
        try:
            total += positive(x) // (2 - x)
        except ValueError:
            continue
        except ZeroDivisionError:
            break
        total += 10
    return total


class OverdrawnError(ValueError):
    pass


class FrozenError(OverdrawnError):
    pass


def withdraw(balance, amount):
    if balance == 7:
        raise FrozenError("the account is frozen")
    if amount > balance:
        raise OverdrawnError(f"{amount} is more than {balance}")
    assert amount != 1, "one is too little"
    return [3, 4, 5][balance // amount]


@on_all(numbers(0, 7), numbers(0, 7))
def test_a_handler_tells_a_class_from_its_base(balance, amount):
    try:
        return withdraw(balance, amount)
    except FrozenError:
        return -1
    except ValueError:
        return -2


FAILURES = {
    FrozenError: (7, 0),
    OverdrawnError: (2, 5),
    AssertionError: (4, 1),
    ZeroDivisionError: (4, 0),
    IndexError: (6, 2),
}


@pytest.fixture(scope="module")
def circuit():
    return ls.compile(withdraw, ls.uint3, ls.uint3)


def test_a_planned_circuit_agrees_with_python(circuit):
    assert_same(circuit.simulate, withdraw, itertools.product(range(8), repeat=2))


@pytest.mark.parametrize("kind", FAILURES)
def test_an_exception_has_its_own_class_and_a_note_of_its_line(circuit, kind):
    actual, expected = (raised_by(call, *FAILURES[kind]) for call in (circuit.simulate, withdraw))
    assert type(actual) is type(expected) is kind
    assert actual.__notes__[0].endswith(f"test_raising.py:{line_in_python(expected)}")


def test_a_constant_message_is_kept(circuit):
    assert str(raised_by(circuit.simulate, 7, 0)) == "the account is frozen"


def test_a_message_keeps_its_words_and_leaves_out_encrypted_values(circuit):
    (message,) = {str(raised_by(circuit.simulate, *call)) for call in [(2, 5), (3, 6)]}
    assert "is more than" in message
    assert not any(map(str.isdigit, message)) and "Traced" not in message


def test_decrypting_raises_and_no_size_shows_whether_it_will(circuit):
    good = circuit.run(circuit.encrypt(5, 2))
    assert circuit.decrypt(good) == withdraw(5, 2)
    for kind, arguments in FAILURES.items():
        bad = circuit.run(circuit.encrypt(*arguments))
        assert len(bad.serialize()) == len(good.serialize())
        assert type(raised_by(circuit.decrypt, bad)) is kind


def test_printing_a_circuit_lists_what_it_may_raise(circuit):
    for arguments in FAILURES.values():
        line = line_in_python(raised_by(withdraw, *arguments))
        built_in = outcome(withdraw, *arguments)
        assert f"may raise {built_in.__name__} at test_raising.py:{line}" in str(circuit)


def guarded(a, b):
    return a // b if b else 0


def handled(a, b):
    try:
        return a // b
    except ZeroDivisionError:
        return 0


def promised(a, b):
    return a // ls.assume(b, 1, 7, check=False)


@pytest.mark.parametrize("function", [guarded, handled, promised])
def test_a_guard_a_handler_or_an_unchecked_promise_removes_the_check(function):
    circuit = ls.compile(function, ls.uint3, ls.uint3)
    assert "may raise" not in str(circuit)
    assert circuit.simulate(7, 2) == 3


@on_all(numbers(0, 15), SMALL)
def test_a_broken_promise_takes_its_turn_among_other_exceptions(a, b):
    a //= b
    while ls.bounded(2) and a > 1:
        a //= 2
    return [4, 5][ls.assume(a + b, 0, 2)]
