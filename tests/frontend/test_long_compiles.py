"""What a long compilation does: it is cached, it can be stopped, and it knows its limits."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import lutsmith as ls
from lutsmith.circuits import plan_cache, tool

CLAMP = Path(__file__).parents[2] / "examples" / "clamp.flow"


def double(x):
    return 2 * x % 7


def compiled(type=ls.uint3, **options):
    """A program names the line that gave its types, so equal ones come from one line."""
    return ls.compile(double, type, **options)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LUTSMITH_CACHE", str(tmp_path / "plans"))
    monkeypatch.setattr(plan_cache, "_LEAST_SECONDS", 0)
    return tmp_path / "plans"


def test_a_second_compilation_runs_no_compiler(cache, monkeypatch):
    first = compiled()
    monkeypatch.setattr(tool, "run_passes", None)
    assert compiled().stats == first.stats
    assert cache.stat().st_mode & 0o077 == 0


def test_other_types_options_or_compilers_have_other_plans(cache, monkeypatch):
    compiled()
    compiled(ls.uint4)
    partner = compiled(composable=True)
    compiled(composable=True, compatible_with=partner)
    monkeypatch.setattr(tool, "version", lambda: b"another")
    compiled()
    assert len(list(cache.iterdir())) == 5


def test_a_damaged_plan_is_made_again(cache):
    compiled()
    (plan,) = cache.iterdir()
    whole = plan.read_bytes()
    plan.write_bytes(whole[:200] + bytes([whole[200] ^ 1]) + whole[201:])
    assert compiled().simulate(5) == 3
    assert plan.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_passed_over(cache):
    cache.write_text("a file, and no folder")
    assert compiled().simulate(5) == 3


def test_the_least_recent_plans_are_dropped(cache, monkeypatch):
    ls.compile(double, ls.uint3)
    (old,) = cache.iterdir()
    monkeypatch.setattr(plan_cache, "_MOST_BYTES", old.stat().st_size * 3 // 2)
    os.utime(old, (0, 0))
    ls.compile(double, ls.uint3, threads=7)
    assert [plan == old for plan in cache.iterdir()] == [False]


def python_under_limit(code, kibibytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (kibibytes * 1024,) * 2)

    command = [sys.executable, "-c", f"import lutsmith as ls, numpy as np\n{code}"]
    return subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)


def test_compiling_reserves_little_memory():
    done = python_under_limit(f"ls.compile({str(CLAMP)!r})", 1_000_000)
    assert done.returncode == 0, done.stderr


def test_a_compiler_out_of_memory_says_so(tmp_path):
    module = tmp_path / "huge.mlir"
    lanes = 2**26
    module.write_text(f"""
        func.func @f(%x: !fhe.int<1 x [0, 255]>) -> !fhe.int<{lanes}> {{
          %0 = fhe.gather %x indices dense<0> : tensor<{lanes}xsi8>
              : (!fhe.int<1 x [0, 255]>) -> !fhe.int<{lanes}>
          %1 = fhe.mul %0, %0 : (!fhe.int<{lanes}>, !fhe.int<{lanes}>) -> !fhe.int<{lanes}>
          return %1 : !fhe.int<{lanes}>
        }}""")
    done = python_under_limit(f"ls.compile({str(module)!r})", 500_000)
    assert "the compiler ran out of memory" in done.stderr
    assert "llvm" not in done.stderr.lower()


def test_a_run_out_of_memory_says_how_much_it_needs():
    code = (
        "wide = lambda v: v[np.arange(60_000) % 1000] ^ v[np.arange(60_000) // 60]\n"
        "circuit = ls.compile(wide, ls.uint1[1000], composable=True, threads=1)\n"
        "print(-(-circuit.stats.peak_bytes // 2**20), flush=True)\n"
        "circuit.encrypt_run_decrypt(np.ones(1000, int))"
    )
    done = python_under_limit(code, 700_000)
    assert f"MemoryError: out of memory: a run needs about {int(done.stdout)} MiB" in done.stderr


def test_an_interrupt_ends_the_compiler_too(monkeypatch):
    children = []

    class Watched(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            children.append(self)

    def interrupted(line):
        raise KeyboardInterrupt

    ls.strategies()
    monkeypatch.setattr(subprocess, "Popen", Watched)
    monkeypatch.setattr(tool, "_PROGRESS", type("Pattern", (), {"fullmatch": interrupted}))
    with pytest.raises(KeyboardInterrupt):
        ls.compile(lambda a, b: a * b, ls.uint64, ls.uint64)
    assert children[-1].wait() == -signal.SIGKILL
