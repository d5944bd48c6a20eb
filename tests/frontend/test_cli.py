import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import lutsmith as ls

CLAMP = Path(__file__).parents[2] / "examples" / "clamp.flow"
SOURCE = """
import lutsmith as ls
print("noise")

def scale(x: ls.int3, v: ls.uint2[2]):
    return {"v": v + x, "negative": x < 0}

def divide(x: ls.uint2):
    return 6 // x

def address(x: ls.uint32):
    return id(x)
"""


@pytest.fixture
def lutsmith(tmp_path, monkeypatch, capfd):
    """Runs `python -m lutsmith` in this process, since starting Python takes most of a second."""
    (tmp_path / "source.py").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer installs its own.

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lutsmith", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            runpy.run_module("lutsmith", run_name="__main__")
        status, (out, err) = ended.value.code or 0, capfd.readouterr()
        if isinstance(status, str):  # Python prints such a status, and exits with 1.
            status, err = 1, err + status
        return subprocess.CompletedProcess(arguments, status, out, err)

    return run


def test_try_prints_only_json(lutsmith, tmp_path):
    (tmp_path / "v.csv").write_text("1,3\n")
    done = lutsmith("try", "source.py:scale", "-3", "@v.csv")
    assert json.loads(done.stdout) == {"v": [-2, 0], "negative": True}


def test_the_version(lutsmith):
    assert re.fullmatch(r"lutsmith \d+\.\d+\.\d+\n", lutsmith("--version").stdout)


def test_compile_writes_a_program(lutsmith, tmp_path):
    assert "x > limit" in lutsmith("compile", CLAMP, "-o", "program").stdout
    assert ls.load(tmp_path / "program").simulate(200, 99) == (99, True, 9)


@pytest.mark.parametrize("dialect", ["fhe", "tfhe"])
def test_compile_emits_a_dialect(lutsmith, dialect):
    assert f" {dialect}." in lutsmith("compile", "source.py:scale", "--emit", dialect).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["try", "source.py:address", "1"], 1, "source.py:12"),
        (["try", "source.py:divide", "0"], 1, "source.py:9: ZeroDivisionError"),
        (["try", "source.py:missing"], 1, "defines no function missing"),
        (["try", "source.py:scale", "9", "[0, 0]"], 1, "outside the range"),
        (["try", "source.py:scale", "one", "[0, 0]"], 1, "JSON"),
        (["compile", "source.py:scale"], 2, "PROGRAM"),
    ],
)
def test_mistakes_show_no_traceback(lutsmith, arguments, status, message):
    done = lutsmith(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_try_takes_a_program_file(lutsmith, tmp_path):
    ls.compile({"up": lambda x: x + 1, "down": lambda x: x - 1}, ls.int3).save(tmp_path / "program")
    assert lutsmith("try", "program", "--function", "down", "-3").stdout == "-4\n"


@pytest.mark.parametrize(
    ("verb", "flag"), [("compile", "-o"), ("build", "-o"), ("explore", "--html")]
)
def test_an_output_never_replaces_the_source(lutsmith, tmp_path, verb, flag):
    done = lutsmith(verb, "source.py:scale", flag, tmp_path / "source.py")
    assert done.returncode == 1 and "is the source" in done.stderr
    assert (tmp_path / "source.py").read_text() == SOURCE


@pytest.mark.parametrize("option", ["calibration", "parameters"])
def test_an_output_never_replaces_an_option_file(lutsmith, tmp_path, option):
    (tmp_path / "kept.json").write_text("{}")
    done = lutsmith("compile", CLAMP, f"--{option}", "kept.json", "-o", "kept.json")
    assert done.returncode == 1 and f"is the {option}" in done.stderr
    assert (tmp_path / "kept.json").read_text() == "{}"


def test_a_file_that_exits_is_an_error_at_its_line(lutsmith, tmp_path):
    (tmp_path / "script.py").write_text("import sys\nsys.exit(0)\n")
    done = lutsmith("compile", "script.py:main", "-o", "program")
    assert done.returncode == 1 and "script.py:2: SystemExit" in done.stderr
