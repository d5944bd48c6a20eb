"""Evaluation keys of every kind, in files of format 1 that every later version must read.

Each folder of `format1/keys` has a program that returns ``TABLE[a ^ b]``, its keys, and the
arguments 6 and 3. The keys are tiny and insecure. Between them, the programs have every operation
that uses a key.
"""

from pathlib import Path

import pytest

import lutsmith as ls

FOLDER = Path(__file__).with_name("format1") / "keys"
TABLE = [3, 6, 0, 5, 7, 2, 1, 4]
TECHNIQUES = {
    "singly": {"hybrid-lut", "ring-key-switch"},
    "in_pairs": {"unfolded-mvb"},
    "in_triples": {"ggsw-bootstrap", "seeded-key-switch"},
    "in_quadruples": {"unfolded-mvb"},
    "tensor": {"fdfb-tensor"},
    "by_automorphisms": {"automorphism"},
    "classic": {"classic-circuit-bootstrap"},
}


@pytest.mark.parametrize("name", TECHNIQUES)
def test_stored_keys_still_compute(name):
    folder = FOLDER / name
    program = folder / "program.bin"
    assert TECHNIQUES[name] <= set(ls.load(program, allow_insecure=True).stats.strategies)
    client = ls.Client.load(program, secret_key=folder / "secret.bin", allow_insecure=True)
    with pytest.warns(UserWarning, match="INSECURE"):
        server = ls.Server.load(program)
    keys = ls.EvaluationKeys.load(folder / "keys.bin")
    stored = [ls.Value.load(folder / f"{argument}.bin") for argument in "ab"]
    assert client.decrypt(server.run(*stored, evaluation_keys=keys)) == TABLE[6 ^ 3]
    for b, expected in enumerate(TABLE):
        assert client.decrypt(server.run(client.encrypt(0, b), evaluation_keys=keys)) == expected
