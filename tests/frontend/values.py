"""Holds functions of lists, text and records against Python, on the trace or on a whole circuit."""

import copy
import itertools
import json

from oracle import outcome, prepare, run

import lutsmith as ls
from lutsmith.circuits.ports import Signature


def traced(function, *types, **settings):
    """The function as its trace computes it."""
    module = prepare(function, *types, **settings)
    (own,) = module.functions
    ports = [(name, type) for name, type, _ in own.arguments]
    signature = Signature(0, own.name, ports, [], json.dumps(own.structure), [""] * len(ports))
    return lambda *arguments: run(own, signature.all_integers(arguments), module.classes)


def assert_same(compiled, function, calls):
    for arguments in calls:
        actual, expected = (outcome(f, *copy.deepcopy(arguments)) for f in (compiled, function))
        assert actual == expected, f"{arguments} gave {actual!r}, not {expected!r}"
        if isinstance(expected, dict):
            assert list(actual) == list(expected), f"{arguments} gave the keys in another order"


def words(letters, up_to):
    sizes = range(up_to + 1)
    return ["".join(word) for size in sizes for word in itertools.product(letters, repeat=size)]


def lists(numbers, up_to):
    sizes = range(up_to + 1)
    return [list(items) for size in sizes for items in itertools.product(numbers, repeat=size)]


def on_all(*domains, **settings):
    """Makes a test of the function. Each domain is a type and the values to try."""

    def decorate(function):
        def test():
            types, values = zip(*domains, strict=True)
            assert_same(traced(function, *types, **settings), function, itertools.product(*values))

        return test

    return decorate


def sizes_of(encrypted):
    """The bytes of each part of an argument or a result."""
    if isinstance(encrypted, tuple):
        return tuple(map(sizes_of, encrypted))
    return len(encrypted.serialize())


def numbers(low, high):
    return ls.integer(low, high), range(low, high + 1)
