"""Holds circuits against the same function run on Python's integers."""

import copy
import itertools
import math
import random
from unittest import mock

import numpy as np

import lutsmith as ls
from lutsmith.rewriting.language import rolling


def rolling_short_loops(is_on=True):
    """Rolls every loop of 16 turns or more that can be, two turns to a body; or else none."""
    least = 1 if is_on else math.inf
    limits = {"_LEAST_OPERATIONS": least, "_LEAST_OPERATIONS_WITH_ITEM": least, "_MOST_GROUPED": 2}
    return mock.patch.multiple(rolling, **limits)


def scrambled(count, bits, signed=False):
    """A table with no structure for the compiler to find."""
    rng = random.Random(f"{count} {bits}")
    return np.array([rng.getrandbits(bits) - (signed << bits - 1) for _ in range(count)])


def plain(value):
    """Nested lists of Python's integers."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return list(map(plain, value)) if isinstance(value, list | tuple) else int(value)


def _fill(type, draw):
    if not type.shape:
        return draw()
    kind = np.int64 if max(-type.low, type.high) < 2**62 else object
    return np.array([draw() for _ in range(type.size)], kind).reshape(type.shape)


def _extremes(type):
    inside = (min(max(value, type.low), type.high) for value in (0, -1))
    return sorted({type.low, type.high, *inside})


def _draw(type, rng, landmarks):
    """Faults gather where carries run far, and where comparisons change their answer."""
    if rng.random() < 0.4:
        power = 1 << rng.randint(0, max(-type.low, type.high).bit_length())
        near = rng.choice([rng.choice([type.low, type.high, power, -power]), *landmarks[-6:]])
        if type.low <= (value := near + rng.randint(-1, 1)) <= type.high:
            return value
    landmarks.append(rng.randint(type.low, type.high))
    return landmarks[-1]


def samples(types, count, seed=0):
    """Up to `count` corners of the types, and then `count` random points."""
    rng = random.Random(seed)
    corners = list(itertools.product(*map(_extremes, types)))
    if len(corners) > count:
        corners = [corners[0], corners[-1], *rng.sample(corners[1:-1], max(0, count - 2))]
    for corner in corners:
        yield [_fill(type, lambda v=value: v) for type, value in zip(types, corner, strict=True)]
    for _ in range(count):
        seen = []
        yield [_fill(type, lambda t=type, s=seen: _draw(t, rng, s)) for type in types]


def every_input(types):
    return itertools.product(*(range(type.low, type.high + 1) for type in types))


def inputs(types, count, seed=0):
    """Every input if there are at most twice `count`, and else corners and samples."""
    if math.prod(math.inf if t.shape else t.high - t.low + 1 for t in types) <= 2 * count:
        return every_input(types)
    return samples(types, count, seed)


def assert_agrees(run, function, points):
    for arguments in points:
        expected = plain(function(*copy.deepcopy(arguments)))
        actual = plain(run(*arguments))
        assert actual == expected, f"{plain(arguments)} gave {actual}, not {expected}"


def check(function, *types, simulated=32, encrypted=0, **options):
    """Compiles the function, holds it against Python, and returns the circuit."""
    circuit = ls.compile(function, *types, **options)
    assert_agrees(circuit.simulate, function, inputs(types, simulated))
    if encrypted:
        assert_agrees(circuit.encrypt_run_decrypt, function, samples(types, encrypted))
    return circuit


def case(*types, **options):
    """Makes a test of the function: simulated, and encrypted too where that is quick."""

    def decorate(function):
        def test():
            circuit = check(function, *types, simulated=20, **options)
            if circuit.stats.seconds < 0.5:
                assert_agrees(circuit.encrypt_run_decrypt, function, [[*samples(types, 1)][-1]])

        return test

    return decorate
