"""A compiled class behaves as the plain one does, call after call."""

import collections
import dataclasses
import functools
import itertools
import random

import numpy as np
import pytest
from classes import Account, Bank, Stage, outcome, plain_call, plain_instance

import lutsmith as ls

NAMES = ["ann", "Ann", "bo", "", "o'; drop table --", "é\ud800"]


def agree(kind, draws, fits=lambda instance: True, blanks=(), calls=150):
    """`draws` has the choices for each argument of each method. Returns what was raised."""
    circuit = ls.compile(kind, sanitize=False)
    compiled, plain = circuit.simulated(), plain_instance(kind, dict(blanks))
    draw, raised = random.Random(0), set()
    for _ in range(calls):
        name = draw.choice(list(draws))
        arguments = [draw.choice(choices) for choices in draws[name]]
        expected = outcome(functools.partial(plain_call, plain, fits, name), *arguments)
        assert outcome(getattr(compiled, name), *arguments) == expected, (name, arguments)
        raised |= {expected} if isinstance(expected, type) else set()
    return raised


def test_a_call_that_raises_or_overflows_changes_nothing():
    amounts = [0, 1, 60, 130, 255]
    draws = {
        "deposit": [NAMES, amounts],
        "transfer": [NAMES[:3], NAMES[:3], amounts],
        "balance": [NAMES],
        "fee_total": [],
    }
    raised = agree(Bank, draws, lambda bank: max(bank.balances.values(), default=0) < 256)
    assert raised == {ValueError, OverflowError}


def test_any_of_several_keys_may_be_equal():
    class Ring:
        cells: ls.Store[int, ls.uint3]

        def stir(self, a: int, b: int, x: ls.uint3):
            first = self.cells[a]
            self.cells[a] = self.cells[b] ^ x
            self.cells[b] = (self.cells[1] + 1) % 8
            self.cells[(a + b) % 3] = first
            return self.cells[a], self.cells[b], self.cells[1]

        def clear(self, a: int):
            del self.cells[a]

    agree(
        Ring,
        {"stir": [range(-1, 3), range(3), range(8)]},
    )
    ring = ls.compile(Ring).simulated()
    assert ring.stir(5, 6, 7)[0] == 7
    ring.clear(5)
    assert ring.stir(6, 5, 0)[0] == 0


def test_a_row_that_is_changed_in_place_is_the_row_of_an_equal_key():
    class Club:
        members: ls.Store[str, Account]
        grid: ls.Store[str, ls.uint2[2]]

        def pay(self, a: str, b: str, amount: ls.uint2):
            giver, taker = self.members[a], self.members[b]
            taker.money += amount
            giver.visits = (giver.visits + 1) % 8
            return giver.money, taker.visits

        def rename(self, a: str, name: ls.text(3)):
            old, self.members[a].nickname = self.members[a].nickname, name
            return old

        def mark(self, a: str, b: str, place: ls.uint1):
            self.grid[a][place] ^= 1
            self.grid[b][0] = 3 - self.grid[b][0]
            return self.grid[a]

        def trade(self, a: str, b: str, step: ls.uint2[2]):
            first = self.grid[a].copy()
            self.grid[a] = self.grid[b] ^ step
            self.grid[b] ^= first
            self.grid[a] ^= 1
            return np.sum(self.grid[b]) + 4 * first[1]

    def fits(club):
        return all(m.money < 16 and len(m.nickname) < 3 for m in club.members.values())

    keys = NAMES[:3]
    draws = {
        "pay": [keys, keys, range(4)],
        "rename": [keys, ["", "x", "yz", "abc"]],
        "mark": [keys, keys, range(2)],
        "trade": [keys, keys, [np.array([1, 2]), np.array([3, 0])]],
    }
    blanks = {"members": lambda: Account(0, 0, ""), "grid": lambda: np.zeros(2, int)}
    assert agree(Club, draws, fits, blanks) == {OverflowError}


def test_fields_may_be_of_any_type():
    class Board:
        stage: Stage = Stage.SEALED
        best: ls.int4 | None = None
        recent: ls.list(ls.uint2, up_to=2) = [1]  # noqa: RUF012
        mean: ls.fixed(4, 2) = 0.25
        pair: tuple[ls.uint2, bool] = (1, True)

        def offer(self, x: ls.int4):
            if self.stage is not Stage.OPEN:
                raise KeyError("closed")
            if self.best is None or x > self.best:
                self.best = x
            self.mean += 1.5

        def push(self, x: ls.uint2):
            if x:
                self.recent.append(x)
            else:
                self.recent = self.recent[1:]
            self.pair = (x, not self.pair[1])

        def move(self, stage: Stage):
            self.stage = stage
            if stage is Stage.DONE:
                self.best, self.mean = None, -2.0

        def show(self):
            return self.stage, self.best, self.recent, self.mean, self.pair

    draws = {
        "offer": [range(-8, 8)],
        "push": [range(4)],
        "move": [[*Stage, Stage.OPEN]],
        "show": [],
    }
    raised = agree(Board, draws, lambda board: len(board.recent) <= 2 and board.mean < 8)
    assert raised == {KeyError, OverflowError}


def test_public_text_may_be_tested_and_joined():
    prices = {"ann": 1, "bo": 2}

    class Shop:
        sold: ls.Store[str, ls.uint4]
        pairs: ls.Store[tuple[str, int], ls.uint4]

        def sell(self, who: str, day: int = 2):
            if not who or len(who) > 5:
                raise ValueError(f"{who} is no name")
            assert isinstance(who, str)
            self.sold[who.lower()] = (self.sold["bo"] + prices.get(who, 3)) % 16
            self.sold[f"by {who}"] = (self.sold["by " + who] + 1) % 16
            if who.startswith("A") or who in ("bo", "cy"):
                self.pairs[who, day + 1] = (self.pairs[who, day] + 1 + (who < "b")) % 16
            return self.sold[who], self.sold["by ann"], self.pairs[who, 3]

        def vote(self, choice: ls.boolean, extra: int):
            self.sold["ann" if choice else "bo"] += extra
            return sum(self.sold[name] for name in prices)

    draws = {"sell": [NAMES, range(4)], "vote": [[False, True], [0, 1, -2, 2**40]]}
    raised = agree(Shop, draws, lambda shop: all(0 <= x < 16 for x in shop.sold.values()))
    assert raised == {ValueError, OverflowError}


def test_a_class_may_have_helpers_constants_and_a_base():
    class Base:
        total: ls.uint4 = 2

        def read(self):
            return self.total

    class Limited(Base):
        STEPS = (0, 1, 3, 4)

        def __init__(self):
            self.total, self.limit = 5, 9

        @property
        def room(self):
            return self.limit - self.total

        def _add(self, x):
            self.total += min(x, self.room)

        def add(self, x: ls.uint2):
            self._add(self.STEPS[x])

    counter = ls.compile(Limited).simulated()
    assert [(counter.add(2), counter.read())[1] for _ in range(2)] == [8, 9]
    assert not hasattr(counter, "_add")


def test_a_dataclass_gives_its_defaults():
    @dataclasses.dataclass
    class Sums:
        rows: ls.Store[str, ls.uint2] = dataclasses.field(default_factory=collections.Counter)
        sums: ls.uint4[2] = dataclasses.field(default_factory=lambda: np.array([1, 2]))

        def add(self, x: ls.uint2[2]):
            self.sums += x
            return self.sums

    assert ls.compile(Sums).simulated().add([3, 0]).tolist() == [4, 2]


@dataclasses.dataclass
class Card:
    spent: ls.uint2
    limit: ls.uint4 = 10
    active: bool = True
    holder: ls.text(3) = "new"
    rate: ls.fixed(2, 2) = 0.75
    pins: ls.list(ls.uint2, up_to=2) = dataclasses.field(default_factory=lambda: [3])


def test_a_record_starts_at_its_defaults():
    class Wallet:
        main: Card
        spare: Card = Card(1, holder="x", pins=[])
        cards: ls.Store[str, Card]

        def block(self, name: str):
            self.cards[name].active = False

        def forget(self, name: str):
            del self.cards[name]

        def read(self, name: str):
            return self.main, self.spare, self.cards[name]

    wallet = ls.compile(Wallet, sanitize=False).simulated()
    assert wallet.read("a") == (Card(0), Card(1, holder="x", pins=[]), Card(0))
    wallet.block("a")
    assert wallet.read("a")[2] == Card(0, active=False)
    wallet.forget("a")
    assert wallet.read("a")[2] == Card(0)


def test_get_takes_the_default_that_a_missing_row_has():
    class Rows:
        counts: ls.Store[str, ls.uint2]
        marks: ls.Store[str, ls.uint2 | None]
        pairs: ls.Store[str, ls.uint2[2]]

        def add(self, name: str):
            before = self.marks.get(name)
            self.pairs[name] = self.pairs.get(name, np.zeros(2, int))[::-1]
            self.marks[name] = self.counts[name] = (self.counts.get(name, 0) + 1) % 4
            return before

    rows = ls.compile(Rows, sanitize=False).simulated()
    assert [rows.add(name) for name in "aaba"] == [None, 1, None, 2]


def test_a_default_that_varies_is_refused():
    drawn = dataclasses.field(default_factory=itertools.count().__next__)

    class Tickets:
        rows: ls.Store[str, dataclasses.make_dataclass("Ticket", [("number", ls.uint8, drawn)])]

    with pytest.raises(ls.CompileError, match=r"the default of rows\.number varies"):
        ls.compile(Tickets)


def test_rows_cannot_be_given_in_init():
    class Seeded:
        rows: ls.Store[str, ls.uint2]

        def __init__(self):
            self.rows["bank"] = 2

    with pytest.raises(ls.CompileError, match="a store starts empty"):
        ls.compile(Seeded)


def test_a_long_loop_may_read_a_row_in_each_turn():
    class Many:
        rows: ls.Store[int, ls.uint1]

        def put(self, row: int, x: ls.uint1):
            self.rows[row] = x

        def count(self):
            total = 0
            for row in range(300):
                total += self.rows[row]
            return total

    many = ls.compile(Many, sanitize=False).simulated()
    for row in (0, 150, 299, 300):
        many.put(row, 1)
    assert many.count() == 3


def test_a_call_loads_and_stores_only_what_it_touches():
    methods = ls.compile(Bank).server._service.methods
    assert (methods["fee_total"].reads, methods["fee_total"].writes) == ([[0, "fees"]], [])
    assert methods["deposit"].reads == methods["deposit"].writes == [[0, "balances"]]


def test_a_client_sees_only_a_methods_own_arguments():
    client = ls.compile(Bank).client
    assert repr(client["transfer"]) == "<Client transfer(amount: uint8) -> uint8>"
    assert b"balances[" not in client._program.serialize()
    assert b"self." not in client._program.serialize()


def losing_an_int(self, x: ls.uint2):
    self.calls += 1


def losing_a_list(self, x: ls.uint2):
    self.log.append(1)


def losing_a_new_attribute(self, x: ls.uint2):
    self.last = x


def hiding_a_key(self, x: ls.uint2):
    return self.numbered[x]


def mistyping_a_key(self, row: int):
    return self.rows[row]


def testing_a_key(self, row: str):
    return row in self.rows


def getting_another_default(self, row: str):
    return self.rows.get(row, 1)


def returning_public_text(self, row: str):
    return row, self.total


def listing_rows(self):
    return sum(self.rows)


def replacing_a_store(self):
    self.rows = {}


def slicing_text(self, row: str):
    return self.rows[row[:2]]


def storing_text(self, row: str):
    self.total = row


def naming_an_option(self, idempotency_key: str):
    return self.total


testing_a_key.__test__ = False


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (losing_an_int, "changes calls, which is no field"),
        (losing_a_list, "changes log, which is no field"),
        (losing_a_new_attribute, "changes last, which is no field"),
        (hiding_a_key, "key of numbered is not a public int"),
        (mistyping_a_key, "key of rows is not a public str"),
        (testing_a_key, "every key is in a store"),
        (getting_another_default, "every key is in a store"),
        (returning_public_text, "a public str is not encrypted"),
        (listing_rows, "only the rows that it names"),
        (replacing_a_store, "rows is deleted or replaced"),
        (slicing_text, "not known until the call"),
        (storing_text, "another kind than its type"),
        (naming_an_option, "name of an option"),
    ],
)
def test_what_cannot_be_kept_is_refused(method, cause):
    fields = {
        "rows": ls.Store[str, ls.uint2],
        "numbered": ls.Store[int, ls.uint2],
        "total": ls.uint2,
        "calls": int,
    }
    kind = type("Service", (), {"__annotations__": fields, "calls": 0, "log": [], "go": method})
    with pytest.raises(ls.CompileError, match=cause):
        ls.compile(kind)


@pytest.mark.parametrize(
    ("annotation", "default", "cause"),
    [
        (int, 0, "has no encrypted field"),
        (ls.uint2, 4, "the field x holds 4, which is outside"),
        (ls.clear(ls.uint2), 0, "always encrypted"),
        (ls.Store[ls.uint2, ls.uint2], None, "keys of x are public"),
        (ls.Store[str, int], None, "not a type of Lutsmith's"),
        (ls.Store[str, ls.uint2], {"a": 1}, "starts empty"),
        (ls.Store, None, "needs the types"),
    ],
)
def test_a_bad_field_is_named(annotation, default, cause):
    namespace = {"__annotations__": {"x": annotation}, "x": default, "go": lambda self: 0}
    with pytest.raises(ls.CompileError, match=cause):
        ls.compile(type("Service", (), namespace))
