"""Compiling leaves no encrypted value in the user's own objects."""

import pytest

import lutsmith as ls

STOCK = [5, 6, 7]


class Cart:
    def __init__(self):
        self.total, self.seen = 100, {}

    def add(self, x: ls.uint4):
        self.total += x
        return self.total

    def quote(self, x: ls.uint4):
        self.seen["price"] = self.last = x + 1
        return self.total + self.last


def take(i: ls.integer(0, 2)):
    STOCK[i] -= 1
    return sum(STOCK)


def test_a_function_that_would_remember_its_last_call_is_refused():
    cart = Cart()
    for function in take, cart.add:
        with pytest.raises(ls.CompileError, match="keeps nothing between calls") as caught:
            ls.compile(function)
        assert caught.value.file == __file__
    assert (STOCK, vars(cart)) == ([5, 6, 7], vars(Cart()))


def test_what_no_later_call_reads_is_taken_back():
    cart = Cart()
    assert ls.compile(cart.quote).simulate(3) == 104
    assert vars(cart) == vars(Cart())


def test_a_lazy_loader_is_left_as_a_whole():
    class Model:
        weight, last = 1, None

    model, state = Model(), {"is_loaded": False}

    def function(x: ls.uint2):
        if not state["is_loaded"]:
            model.weight, state["is_loaded"] = 3, True
        model.last = Model.last = x
        return model.weight * x

    assert [ls.compile(function).simulate(2) for _ in range(2)] == [6, 6]
    assert Model.last is None
    assert function(2) == 6
