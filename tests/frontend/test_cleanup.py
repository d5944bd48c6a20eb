"""What runs when a block is left or an object is dropped runs as in Python, or is refused."""

import contextlib
import pickle
import threading
import weakref

import pytest
from oracle import refusal, refused

import lutsmith as ls

U2, U3 = ls.uint2, ls.uint3


@refusal("where this with statement is left", U3)
def test_refuses_an_exit_that_reads_the_variables_of_one_path(x):
    result = [0]
    with contextlib.ExitStack() as stack:
        stack.callback(lambda: result.__setitem__(0, step))
        step = 1
        if x > 3:
            return result
        step = 2
    return result


def test_a_refusal_releases_a_lock():
    lock = threading.Lock()

    def function(x):
        with lock:
            if x > 3:
                pickle.dumps(x)
        return x

    refused("cannot be undone", function, U3)
    assert not lock.locked()


class Mortal:
    def __del__(self):
        pass


@pytest.mark.parametrize("make", [Mortal, weakref.WeakSet, lambda: weakref.ref(Mortal)])
def test_refuses_an_object_that_would_show_when_it_is_dropped(make):
    def function(x):
        held = make()
        if x > 3:
            held = None
        return x, held is None

    refused("is dropped", function, U3)


def cleaning_up(closed):
    try:
        yield from range(4)
    finally:
        closed[0] += 1


@refusal("when this generator is closed", U2)
def test_refuses_to_break_out_of_a_generator_that_cleans_up(x):
    closed = [0]
    return x in cleaning_up(closed), closed


@refusal("when this generator is closed", U2)
def test_refuses_to_drop_a_generator_that_cleans_up(x):
    closed = [0]
    next(numbers := cleaning_up(closed))
    if x > 1:
        del numbers
    return closed
