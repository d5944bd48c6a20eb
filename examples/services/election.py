"""An election over HTTP. Each voter has a token, and votes once; nobody learns a single ballot.

python examples/services/election.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import lutsmith as ls

BALLOTS = [
    ("voter 1", "north", True),
    ("voter 2", "north", False),
    ("voter 3", "north", True),
    ("voter 4", "south", False),
    ("voter 1", "south", True),  # A second vote changes nothing.
]


class Election:
    votes_for: ls.Store[str, ls.uint16]
    turnout: ls.Store[str, ls.uint16]
    voted: ls.Store[str, ls.boolean]

    @ls.allow("voter")
    def vote(self, caller: ls.Caller, district: str, ballot: ls.boolean) -> None:
        if self.voted[caller]:
            raise ValueError("already voted")
        self.voted[caller] = True
        self.votes_for[district] += ballot
        self.turnout[district] += 1

    def count(self, district: str):
        return self.votes_for[district], self.turnout[district]


def hold(url: str, owner: ls.RemoteServer, tokens: dict[str, str]) -> None:
    client = owner.download_client()
    client.keygen()
    owner.upload_keys(client.evaluation_keys, client.public_key)

    for voter, district, ballot in BALLOTS:
        with ls.RemoteServer(url, tokens[voter])["vote"] as server:
            server.run(server.download_public_key().encrypt(ballot=ballot), district=district)

    counts = {
        d: client["count"].decrypt(owner["count"].run(district=d)) for d in ("north", "south")
    }
    print("; ".join(f"{district}: {x} of {all} for" for district, (x, all) in counts.items()))


def main(folder: Path) -> None:
    ls.compile(Election, public_key=True).save(folder / "election.program")
    lutsmith, state = [sys.executable, "-m", "lutsmith"], ["--state", folder / "election.db"]

    def new_token(name: str, role: str) -> str:
        words = [*lutsmith, "token", "add", *state, name, "--role", role]
        return subprocess.check_output(words, text=True).strip()

    owners_token = new_token("returning officer", "owner")
    tokens = {voter: new_token(voter, "voter") for voter in {ballot[0] for ballot in BALLOTS}}
    words = [*lutsmith, "serve", folder / "election.program", *state, "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            with ls.RemoteServer(url, owners_token) as owner:
                hold(url, owner, tokens)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
