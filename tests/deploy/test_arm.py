"""Executables for ARM, under QEMU."""

import subprocess
import sys
from pathlib import Path

import pytest

import lutsmith as ls

PROVISION = Path(__file__).parents[2] / "cmake" / "provision.py"


@pytest.fixture(scope="module")
def emulator():
    tools = Path(subprocess.check_output([sys.executable, PROVISION, "arm"], text=True).strip())
    return [tools / "bin/qemu-execve-aarch64", "-L", tools / "aarch64-conda-linux-gnu/sysroot"]


@pytest.mark.parametrize("client", ["arm", "own"])
def test_files_pass_between_the_processors(emulator, tmp_path, client):
    circuit = ls.compile(lambda a, b: max(a, b), ls.uint2, ls.uint2)
    circuit.build(tmp_path / "own")
    circuit.build(tmp_path / "arm", target="aarch64-linux")

    def call(machine, *words):
        start = [*emulator, "./arm"] if machine == "arm" else ["./own"]
        return subprocess.check_output([*start, *words], cwd=tmp_path, text=True).strip()

    server = "own" if client == "arm" else "arm"
    call(client, "keygen", "--secret", "secret", "--evaluation", "keys")
    call(client, "encrypt", "--secret", "secret", "-o", "sent", "1", "3")
    call(server, "run", "--evaluation", "keys", "-o", "result", "sent")
    assert [call(x, "decrypt", "--secret", "secret", "result") for x in ("arm", "own")] == ["3"] * 2


def test_an_unknown_target_lists_the_known_ones(tmp_path):
    with pytest.raises(ls.ArgumentError, match="aarch64-linux, not 'riscv'"):
        ls.compile(lambda a: a, ls.uint2).build(tmp_path / "tool", target="riscv")
