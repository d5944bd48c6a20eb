"""Kills a server at random moments while users call it, and checks what its database then holds.

python tests/services/crashes.py --kills 200

Each user's calls add 1 to a row of its own, 1 to a row that all share, and 1 to a total. A call
that was lost, happened twice or half happened leaves these at odds with the acknowledgements.
"""

import argparse
import random
import sqlite3
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import servers

import lutsmith as ls

MODULUS = 64
USERS = ("ann", "bo", "cy")


class Ledger:
    own: ls.Store[str, ls.uint6]
    shared: ls.Store[int, ls.uint6]

    @ls.allow("user")
    def add(self, caller: ls.Caller, row: int, step: ls.boolean) -> None:
        self.own[caller] = (self.own[caller] + step) % MODULUS
        self.shared[row] = (self.shared[row] + step) % MODULUS

    def read(self, user: str, row: int):
        return self.own[user], self.shared[row]


def survives(kills, folder, seed=0):
    """Returns how many calls were acknowledged, and how many of those had been sent again."""
    service, program, state = ls.compile(Ledger, sanitize=False), folder / "p", folder / "db"
    service.save(program)
    service.keygen()
    service.server.open(state, service.client.evaluation_keys).close()
    tokens = [servers.command("token", "add", "--state", state, x, "--role", "user") for x in USERS]
    process, url = servers.start(program, "--state", state)
    is_over, has_answered, draw = threading.Event(), threading.Event(), random.Random(seed)
    deaths = [0]

    def call_until_over(token):
        rows, interrupted = [], 0
        with ls.RemoteServer(url, token, retry_seconds=120)["add"] as remote:
            while not is_over.is_set():
                before, row = deaths[0], len(rows) % 2
                remote.run(service.client["add"].encrypt(True), row=row)
                has_answered.set()
                rows.append(row)
                interrupted += deaths[0] > before
        return rows, interrupted

    with ThreadPoolExecutor(len(USERS)) as threads:
        callers = [threads.submit(call_until_over, token) for token in tokens]
        try:
            for _ in range(kills):
                assert has_answered.wait(120)
                time.sleep(draw.uniform(0, 0.15))
                process.kill()
                process.communicate()
                deaths[0] += 1
                has_answered.clear()
                process, _ = servers.start(program, "--state", state, port=url.split(":")[-1])
        finally:
            is_over.set()
        outcomes = [caller.result() for caller in callers]
    process.kill()
    process.communicate()

    rows = [row for own, _ in outcomes for row in own]
    with service.server.open(state) as reopened:
        for user, (own, _) in zip(USERS, outcomes, strict=True):
            for row in (0, 1):
                found = service["read"].decrypt(reopened["read"].run(user=user, row=row))
                assert found == (len(own) % MODULUS, rows.count(row) % MODULUS), (user, row)
    with closing(sqlite3.connect(state)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        # A receipt is written with each change, so their numbers count the calls exactly.
        assert connection.execute("SELECT max(number) FROM receipts").fetchone() == (len(rows),)
    return len(rows), sum(interrupted for _, interrupted in outcomes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as folder:
        calls, interrupted = survives(kills, Path(folder))
    print(f"{kills} kills: each of {calls} calls happened once; {interrupted} spanned a kill")
