"""Holds traced functions against Python. Evaluating the trace is quicker than planning it."""

import copy
import itertools
import json
import operator
import random
from fractions import Fraction

import numpy as np
import pytest
from evaluation import evaluate

import lutsmith as ls
from lutsmith.circuits import tool
from lutsmith.circuits.ports import Signature, from_integers
from lutsmith.circuits.sources import to_module
from lutsmith.ir.trace import Settings

SAMPLES = 24
# A float constant is itself uncertain by 2^-53 of its size, and an answer may have a few dozen.
FLOAT_ERROR = Fraction(1, 2**48)


def prepare(source, *types, **settings):
    """Traces, and has the compiler prove the ranges. No table of the whole hides the tracer."""
    module = to_module(source, types, None, (), Settings(**{"tabulates": False, **settings}))
    tool.run_passes(module.text, "--fhe-prepare")
    return module


def inputs(types):
    """The flat integers of each argument: all combinations if few, else corners and samples."""
    if all(not t.shape for t in types) and np.prod([t.high - t.low + 1.0 for t in types]) <= 256:
        return itertools.product(*([[v] for v in range(t.low, t.high + 1)] for t in types))
    rng = random.Random(0)
    corners = itertools.product(*([[t.low] * t.size, [t.high] * t.size] for t in types))
    drawn = (
        [[rng.randint(t.low, t.high) for _ in range(t.size)] for t in types] for _ in range(SAMPLES)
    )
    return [*corners, *drawn]


def run(function, integers, classes=None):
    results = [
        from_integers(ls.Type(0, 0, result.kind, result.fraction_bits, result.shape), values)
        for result, values in zip(function.results, evaluate(function, integers), strict=True)
    ]
    signature = Signature(0, function.name, [], [], json.dumps(function.structure), [])
    return signature.nest(results, classes or {})


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def outcome(function, *arguments):
    """Its value, or the nearest built-in class of its exception."""
    try:
        with np.errstate(divide="raise"):
            return function(*arguments)
    except FloatingPointError:
        return ZeroDivisionError
    except Exception as error:
        return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def agrees(source, *types, like=None):
    """Asserts that the source computes what Python does, or what `like` does."""
    module = prepare(source, *types)
    function = next(f for f in module.functions if module.entry in (None, f.name))
    types = [type for _, type, _ in function.arguments]
    for integers in inputs(types):
        arguments = list(map(from_integers, types, integers))
        expected = outcome(like or source, *copy.deepcopy(arguments))
        assert plain(outcome(run, function, integers, module.classes)) == plain(expected), arguments


class Exact(Fraction):
    """A fraction whose arithmetic stays exact when it meets a float."""

    def __abs__(self):
        return Exact(abs(Fraction(self)))

    def __neg__(self):
        return Exact(-Fraction(self))


def _meant(number):
    """A float such as 0.1 or 1/3 stands for the short fraction that it is nearest to."""
    short = Fraction(number).limit_denominator(10**7)
    is_meant = isinstance(number, float) and abs(short.numerator) < 10**7 and float(short) == number
    return short if is_meant else Fraction(number)


def _exactly(operation, reflected):
    def method(self, other):
        if not isinstance(other, int | float | Fraction | np.number):
            return NotImplemented
        other = other.item() if isinstance(other, np.number) else other
        pair = Fraction(self), _meant(other)
        result = operation(*pair[:: -1 if reflected else 1])
        return result if isinstance(result, bool) else Exact(result)

    return method


_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
for _name in (*_ARITHMETIC, "lt", "le", "gt", "ge", "eq"):
    setattr(Exact, f"__{_name}__", _exactly(getattr(operator, _name), False))
for _name in _ARITHMETIC:
    setattr(Exact, f"__r{_name}__", _exactly(getattr(operator, _name), True))


def _as_exact(type, integers):
    if type.kind != "fixed":
        return from_integers(type, integers)
    numbers = [Exact(integer, 2**type.fraction_bits) for integer in integers]
    return np.array(numbers, object).reshape(type.shape) if type.shape else numbers[0]


def close(source, *types, like=None):
    """Asserts that each result is less than a unit in its last place from the rational answer.

    Returns the fraction bits of each.
    """
    module = prepare(source, *types)
    function = next(f for f in module.functions if module.entry in (None, f.name))
    types = [type for _, type, _ in function.arguments]
    for integers in inputs(types):
        answers = (like or source)(*map(_as_exact, types, integers))
        answers = answers if isinstance(answers, tuple) else (answers,)
        found = evaluate(function, integers)
        for result, actual, answer in zip(function.results, found, answers, strict=True):
            for integer, number in zip(actual, np.ravel(answer).tolist(), strict=True):
                exact = Fraction(number) * 2**result.fraction_bits
                assert abs(integer - exact) < 1 + abs(exact) * FLOAT_ERROR, integers
    return [result.fraction_bits for result in function.results]


def refused(cause, source, *types):
    with pytest.raises(ls.CompileError, match=cause) as caught:
        prepare(source, *types)
    return caught.value


def case(*types):
    """Makes a test that the decorated function agrees with Python."""

    def decorate(function):
        return lambda: agrees(function, *types)

    return decorate


def refusal(cause, *types):
    """Makes a test that the decorated function is refused, at a line of its own file."""

    def decorate(function):
        def test():
            assert refused(cause, function, *types).file == function.__code__.co_filename

        return test

    return decorate
