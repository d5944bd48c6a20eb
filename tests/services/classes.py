"""Classes for the tests of services, and the plain Python that each must agree with."""

import copy
import dataclasses
import enum
import inspect
from collections import defaultdict

import numpy as np

import lutsmith as ls
from lutsmith.circuits.classes.declarations import StoreType


class Bank:
    balances: ls.Store[str, ls.uint8]
    fees: ls.uint8 = 3

    def deposit(self, account: str, amount: ls.uint8) -> None:
        self.balances[account] += amount

    @ls.allow("customer")
    def transfer(self, caller: ls.Caller, to: str, amount: ls.uint8) -> ls.uint8:
        if self.balances[caller] < amount:
            raise ValueError("too little")
        self.balances[caller] -= amount
        self.balances[to] += amount
        self.fees += 1
        return self.balances[caller]

    def balance(self, account: str) -> ls.uint8:
        return self.balances[account]

    def fee_total(self):
        return self.fees


class Counter:
    """So small that thousands of calls are quick. Each call changes a row and the total."""

    counts: ls.Store[int, ls.uint2]
    total: ls.uint2 = 0

    @ls.allow("clicker")
    def add(self, row: int, step: ls.boolean) -> None:
        self.counts[row] = (self.counts[row] + step) % 4
        self.total = (self.total + step) % 4

    def read(self, row: int):
        return self.counts[row], self.total


class Stage(enum.Enum):
    OPEN = 1
    SEALED = 2
    DONE = 3


@dataclasses.dataclass
class Account:
    money: ls.uint4
    visits: ls.uint3
    nickname: ls.text(2)


def plain_instance(kind, blanks):
    """`blanks` makes a missing row of each store."""
    instance = kind()
    for name, annotation in inspect.get_annotations(kind).items():
        if isinstance(annotation, StoreType):
            setattr(instance, name, defaultdict(blanks.get(name, int)))
        else:
            setattr(instance, name, copy.deepcopy(getattr(instance, name)))
    return instance


def plain_call(instance, fits, name, *arguments):
    """As a transaction: if it raises, or `fits` is then false, nothing changes."""
    before = copy.deepcopy(vars(instance))
    try:
        result = copy.deepcopy(getattr(instance, name)(*arguments))
        if not fits(instance):
            raise OverflowError
        return result
    except Exception:
        instance.__dict__ = before
        raise


def outcome(function, *arguments):
    try:
        result = function(*arguments)
    except (ArithmeticError, LookupError, ValueError, AssertionError) as error:
        return type(error)
    return result.tolist() if isinstance(result, np.ndarray) else result
