"""The fields of a class, encrypted in a database."""

import dataclasses
import enum
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from classes import Bank

import lutsmith as ls
from lutsmith.circuits.classes.fields import declared_class
from lutsmith.circuits.state import database, layout, receipts
from lutsmith.circuits.state.locks import RowLocks


def call(service, state, name, *values, **public):
    client = service.client[name]
    return client.decrypt(state[name].run(client.encrypt(*values), **public))


def sql(path, statement, *parameters):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


@pytest.fixture(scope="module")
def original(bank, tmp_path_factory):
    path = tmp_path_factory.mktemp("bank") / "bank.db"
    with bank.server.open(path, bank.client.evaluation_keys) as state:
        assert call(bank, state, "deposit", 200, account="ann") is None
    return path


@pytest.fixture
def path(original, tmp_path):
    """Ann has 200."""
    return shutil.copy(original, tmp_path)


def test_calls_give_pythons_answers_across_restarts(bank, path):
    with bank.server.open(path) as state:
        assert call(bank, state, "transfer", 70, caller="ann", to="bo") == 130
        assert call(bank, state, "transfer", 130, caller="ann", to="ann") == 130
    with bank.server.open(path) as state:
        with pytest.raises(ValueError, match="too little"):
            call(bank, state, "transfer", 71, caller="bo", to="ann")
        with pytest.raises(
            OverflowError, match=r"balances would leave its type, Store\[str, uint8"
        ):
            call(bank, state, "deposit", 126, account="ann")
        assert [call(bank, state, "balance", account=x) for x in ("ann", "bo", "cy")] == [
            130,
            70,
            0,
        ]
        assert call(bank, state, "fee_total") == 5


def test_a_call_that_raises_writes_what_any_other_does(bank, path):
    def cells():
        return dict(sql(path, "SELECT field || key, value FROM cells"))

    with bank.server.open(path) as state:
        call(bank, state, "transfer", 1, caller="ann", to="bo")
        before = cells()
        state["transfer"].run(bank.client["transfer"].encrypt(255), caller="ann", to="bo")
    assert [(len(x), x == before[key]) for key, x in cells().items()] == [
        (len(before[key]), False) for key in cells()
    ]


def test_the_file_is_private_and_holds_no_secret_key(bank, original):
    assert original.stat().st_mode & 0o777 == 0o600
    assert bank.client.secret_key.serialize()[-32:] not in original.read_bytes()


def test_an_idempotency_key_makes_a_call_happen_once(bank, path):
    client = bank.client["transfer"]
    amount, names = client.encrypt(5), {"caller": "ann", "to": "bo", "idempotency_key": "k"}
    for _ in range(2):
        with bank.server.open(path) as state:
            assert client.decrypt(state["transfer"].run(amount, **names)) == 195
    with bank.server.open(path) as state:
        with pytest.raises(ls.ArgumentError, match="'k' was used for another call"):
            state["transfer"].run(client.encrypt(6), **names)
        assert call(bank, state, "balance", account="bo") == 5


def test_many_calls_leave_the_noise_and_the_file_bounded(counter, tmp_path, monkeypatch):
    monkeypatch.setattr(receipts, "KEPT_FOR_EACH_USER", 3)
    path, pages = tmp_path / "db", []
    counter.server.open(path, counter.client.evaluation_keys).close()
    for turn in range(4):
        with counter.server.open(path) as state:
            for number in range(25):
                state._recent._values.clear()
                call(
                    counter, state, "add", True, row=number % 2, idempotency_key=f"{turn}.{number}"
                )
        pages += sql(path, "PRAGMA page_count")
    assert pages[1] == pages[-1]
    with counter.server.open(path) as state:
        assert call(counter, state, "read", row=0) == (52 % 4, 100 % 4)


def test_threads_and_processes_lose_no_update(counter, tmp_path):
    # Two states share no locks, as two processes would not.
    keys, path = counter.client.evaluation_keys, tmp_path / "db"
    with counter.server.open(path, keys) as one, counter.server.open(path) as other:

        def add(number):
            call(counter, (one, other)[number % 2], "add", True, row=number % 3)

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(add, range(23)))
        assert [call(counter, one, "read", row=row) for row in range(3)] == [(0, 3), (0, 3), (3, 3)]


@pytest.mark.parametrize(
    ("first", "second", "waits"),
    [("/a", "/b", False), ("a/b", "a/c", False), ("/a", "/a", True), ("a/b", "/a", True)],
)
def test_only_calls_that_share_a_changed_row_wait(first, second, waits):
    def give_up():
        raise TimeoutError

    def enter(rows):
        reads, writes = map(set, rows.split("/"))
        return locks.holding(reads, writes, give_up)

    locks, entered = RowLocks(), threading.Event()
    with enter(first), suppress(TimeoutError), enter(second):
        entered.set()
    assert entered.is_set() != waits
    with enter(second):
        assert len(locks._claims) == 1


def test_a_newer_version_takes_over_the_database_and_the_keys(bank, path):
    table = [x * x % 251 for x in range(1024)]

    class Newer(Bank):
        balances: ls.Store[str, ls.integer(-5, 1023)]
        fees: ls.uint8 = 99
        audits: ls.uint2 = 1

        def audit(self, account: str):
            self.audits += 1
            self.balances[account] += 300
            return table[max(self.balances[account], 0)], self.audits

        def balance(self, account: str):
            return self.balances[account]

        transfer = None

    newer = ls.compile(Newer, compatible_with=bank, threads=1)
    with newer.server.open(path) as state:
        assert call(newer, state, "fee_total") == 3
        assert call(newer, state, "audit", account="ann") == (table[500], 2)
    with pytest.raises(ls.StateError, match="holds the field audits, which this class lacks"):
        bank.server.open(path)


def test_a_service_that_only_writes_may_gain_a_reader_and_its_records_a_default(tmp_path):
    record = dataclasses.make_dataclass("Row", [("count", ls.uint2)])
    wider = dataclasses.make_dataclass("Row", [("count", ls.uint2), ("active", bool, True)])

    class Writer:
        rows: ls.Store[int, record]

        def put(self, x: ls.uint2):
            self.rows[0].count = x

    class Reader:
        rows: ls.Store[int, wider]

        def get(self):
            return self.rows[0]

    writer = ls.compile(Writer, threads=1)
    writer.keygen()
    with writer.server.open(tmp_path / "db", writer.client.evaluation_keys) as state:
        call(writer, state, "put", 2)
    reader = ls.compile(Reader, compatible_with=writer, threads=1)
    with reader.server.open(tmp_path / "db") as state:
        assert call(reader, state, "get") == wider(2, True)


def test_a_service_that_answers_yes_or_no_may_gain_a_wider_answer():
    class Alarm:
        total: ls.uint8

        def add(self, x: ls.uint8):
            self.total += x
            return self.total > 9

    class Meter(Alarm):
        def read(self):
            return self.total

    meter = ls.compile(Meter, compatible_with=ls.compile(Alarm, threads=1), threads=1).simulated()
    assert (meter.add(200), meter.read()) == (True, 200)


def test_no_output_replaces_a_database(bank, path):
    with pytest.raises(OSError, match="the file is a database"):
        bank.save(path)
    with pytest.raises(OSError, match="the file is a database"):
        bank.client.secret_key.save(path, force=True)
    with bank.server.open(path) as state:
        assert call(bank, state, "balance", account="ann") == 200


class Colour(enum.Enum):
    RED, GREEN = 1, 2


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        (ls.uint3, ls.int4, True),
        (ls.uint3, ls.uint2, False),
        (ls.uint3, ls.uint3 | None, False),
        (ls.uint3, ls.uint3[2], False),
        (ls.uint3, ls.Store[str, ls.uint3], False),
        (ls.fixed(3, 1), ls.fixed(3, 2), False),
        (ls.Store[str, ls.uint3], ls.Store[int, ls.uint3], False),
        (ls.uint7[2], ls.text(2), False),
        (tuple[ls.uint2], tuple[ls.uint2, bool], True),
        (tuple[ls.uint2, bool], tuple[ls.uint2], False),
        (Colour, enum.Enum("Colour", "RED GREEN BLUE"), True),
        (Colour, enum.Enum("Colour", "GREEN RED"), False),
    ],
)
def test_a_change_that_would_lose_data_is_refused_by_name(old, new, is_kept):

    def fields(annotation):
        kind = type("Service", (), {"__annotations__": {"precious": annotation}})
        return {"precious": declared_class(kind, {}).fields["precious"].stored}

    stored = layout.serialize(fields(old))
    if is_kept:
        assert layout.upgraded(stored, fields(new))["precious"].type == fields(new)["precious"].type
    else:
        with pytest.raises(ls.StateError, match="the field precious is stored as"):
            layout.upgraded(stored, fields(new))


def test_other_keys_are_refused(bank, counter, path):
    stranger = ls.Client._restore(bank.client._program, None)
    stranger.keygen()
    with pytest.raises(ls.KeyMismatchError, match="is encrypted under key set"):
        bank.server.open(path, stranger.evaluation_keys)
    with pytest.raises(ls.KeyMismatchError, match="compatible_with"):
        counter.server.open(path)
    with bank.server.open(path) as state:
        with pytest.raises(ls.KeyMismatchError, match="argument 'amount' was encrypted under"):
            state["deposit"].run(stranger["deposit"].encrypt(1), account="ann")
        assert call(bank, state, "balance", account="ann") == 200


@pytest.mark.parametrize(
    ("public", "cause"),
    [
        ({}, "takes the public argument account"),
        ({"account": 7}, "must be a str"),
        ({"account": "x" * 1001}, "the limit is 1000"),
        ({"account": "ann", "other": 1}, "but was given"),
    ],
)
def test_a_bad_public_argument_is_named(bank, path, public, cause):
    with bank.server.open(path) as state, pytest.raises(ls.ArgumentError, match=cause):
        state["balance"].run(**public)


def test_a_result_that_may_have_raised_is_no_argument(bank, path):
    with bank.server.open(path) as state:
        left = state["transfer"].run(1, caller="ann", to="bo")
        with pytest.raises(ls.ArgumentError, match="may have raised"):
            state["deposit"].run(left, account="bo")
        state["deposit"].run(state["balance"].run(account="ann"), account="bo")
        assert call(bank, state, "balance", account="bo") == 200


@pytest.mark.parametrize("damage", ["substr(value, 2)", "'text'", "CAST(value || 'x' AS BLOB)"])
def test_a_damaged_value_is_named_and_spares_the_others(bank, path, damage):
    sql(path, f"UPDATE cells SET value = {damage}")
    with bank.server.open(path) as state:
        with pytest.raises(ls.StateError, match='balances at the key "ann" is damaged'):
            call(bank, state, "transfer", 1, caller="bo", to="ann")
        assert call(bank, state, "fee_total") == 3


def test_a_full_disk_changes_nothing(bank, path):
    with bank.server.open(path) as state:
        limit = state._database._connection.execute
        limit("PRAGMA max_page_count = 1")
        with pytest.raises(ls.StateError, match="disk is full"):
            call(bank, state, "transfer", 9, caller="ann", to="bo")
        limit("PRAGMA max_page_count = 1000000")
        assert call(bank, state, "transfer", 1, caller="ann", to="bo") == 199


def test_a_locked_database_changes_nothing(bank, path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
    with bank.server.open(path) as state, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(ls.StateError, match="is locked"):
            call(bank, state, "deposit", 9, account="ann")
        assert call(bank, state, "balance", account="ann") == 200


def test_a_file_that_is_not_this_versions_is_left_alone(bank, path, tmp_path):
    sql(path, "PRAGMA user_version = 2")
    sql(foreign := tmp_path / "foreign.db", "CREATE TABLE notes (text)")
    bank.client.secret_key.save(key := tmp_path / "secret.key")
    for file, cause in [(path, "upgrade Lutsmith"), (foreign, "another"), (key, "not a database")]:
        before = Path(file).read_bytes()
        with pytest.raises(ls.StateError, match=cause):
            bank.server.open(file, bank.client.evaluation_keys)
        assert Path(file).read_bytes() == before
    with pytest.raises(ls.StateError, match="does not exist"):
        bank.server.open(tmp_path / "misspelt.db")


def test_a_class_is_not_run_as_a_function(bank):
    with pytest.raises(ls.ArgumentError, match="need its fields"):
        bank["deposit"].run(1, account="ann")
    with pytest.raises(ls.ArgumentError, match="only a compiled class"):
        ls.compile(lambda x: x, ls.uint1).server.open("unused")
