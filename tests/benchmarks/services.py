"""What a service adds to a call, and how it bears many rows and many calls.

LUTSMITH_THREADS=1 python tests/benchmarks/services.py [overhead] [rows] [endurance]
"""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

import lutsmith as ls

TOKEN = "benchmark"


def grown(x: ls.uint32, factor: ls.uint32) -> ls.uint32:
    return (x * factor + 1) % 2**32


class Products:
    rows: ls.Store[int, ls.uint32]

    def grow(self, row: int, factor: ls.uint32) -> None:
        self.rows[row] = grown(self.rows[row], factor)


class Counter:
    rows: ls.Store[int, ls.uint3]

    def add(self, row: int, step: ls.uint3) -> ls.uint3:
        self.rows[row] = (self.rows[row] + step) % 8
        return self.rows[row]


def prepared(kind, folder, **options):
    service = ls.compile(kind, threads=1, **options)
    service.keygen()
    service.save(folder / "program")
    return service


def filled(service, path, method, rows):
    """A database in which each row is a copy of one that a call wrote."""
    with service.server.open(path, service.client.evaluation_keys) as state:
        state[method].run(service[method].encrypt(1), row=-1)
    with closing(sqlite3.connect(path)) as connection, connection:
        ((field, _, port, value),) = connection.execute("SELECT * FROM cells").fetchall()
        copies = ((field, json.dumps(row), port, value) for row in range(rows))
        connection.executemany("INSERT INTO cells VALUES (?, ?, ?, ?)", copies)
    return path


@contextmanager
def served(folder, state):
    words = [sys.executable, "-m", "lutsmith", "serve", folder / "program", "--state", state]
    settings = {"env": {**os.environ, "LUTSMITH_TOKEN": TOKEN}, "stderr": subprocess.PIPE}
    with subprocess.Popen([*words, "--port=0"], text=True, **settings) as process:
        try:
            with ls.RemoteServer(process.stderr.readline().split()[-1], TOKEN) as remote:
                yield remote, process
        finally:
            process.terminate()


def medians(turns, *calls):
    """The calls take turns, so that a busy moment slows them all."""
    times = [[] for _ in calls]
    for turn in range(turns + 1):
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call(turn)
            own.append(time.perf_counter() - start)
    return [statistics.median(own[1:]) for own in times]


def overhead(folder):
    service = prepared(Products, folder)
    bare = ls.compile(grown, compatible_with=service, threads=1)
    values, factor = bare.encrypt(5, 7), service.encrypt(7)
    with served(folder, filled(service, folder / "db", "grow", 100)) as (remote, _):
        alone, recent, stored = medians(
            15,
            lambda _: bare.run(values),
            lambda _: remote.run(factor, row=-1),
            lambda turn: remote.run(factor, row=turn),
        )
    print(
        f"a call of {alone:.3f} s takes {recent / alone - 1:.1%} more over HTTP on a recent row,"
        f" and {stored / alone - 1:.1%} more on one that must be restored"
    )


def rows(folder):
    service = prepared(Counter, folder, sanitize=False)
    step = service.encrypt(1)
    with (
        served(folder, filled(service, folder / "few", "add", 100)) as (few, _),
        served(folder, filled(service, folder / "many", "add", 100_000)) as (many, _),
    ):
        small, large = medians(
            99, lambda turn: few.run(step, row=turn), lambda turn: many.run(step, row=turn * 997)
        )
    print(f"a call takes {small * 1e3:.1f} ms among 100 rows, {large * 1e3:.1f} ms among 100,000")


def endurance(folder):
    service = prepared(Counter, folder, sanitize=False)
    client, path, noises = service.client, filled(service, folder / "db", "add", 0), []
    with served(folder, path) as (remote, process):
        for call in range(1, 10_001):
            result = remote.run(client.encrypt(1), row=call % 10)
            assert client.decrypt(result) == (call + 9) // 10 % 8
            noises += [noise for _, noise in client.secret_key._native.inspect(result._native)]
            if call % 2000 == 0:
                disk = sum(file.stat().st_size for file in folder.glob("db*"))
                memory = subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])
                print(
                    f"{call:6} calls: noise 2^{np.log2(np.std(noises)):.2f},"
                    f" files {disk / 1e6:.1f} MB, memory {int(memory) / 1e3:.0f} MB"
                )
                noises.clear()


if __name__ == "__main__":
    for benchmark in (overhead, rows, endurance):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                benchmark(Path(folder))
