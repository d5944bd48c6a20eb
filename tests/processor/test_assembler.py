"""The form of an .s8 file, and its errors."""

import json
import subprocess
import sys

import pytest

import lutsmith as ls

PROGRAM = """\
.in  a, b
.out m, q
GT   t, a, b      ; t = a > b
CSEL m, t, a, b
DIVi q, m, 7
"""


@pytest.mark.parametrize(
    "text",
    [
        PROGRAM.upper(),
        PROGRAM.replace("m, 7", "M, 007").replace("CSEL", "csel").rstrip(),
        "\ufeff" + PROGRAM.replace("\n", " \r\n\r\n"),
        "; é\n\n" + PROGRAM.replace(" ", "\t").replace("7", "0B111"),
        PROGRAM.replace(" ", "\xa0"),
    ],
)
def test_spelling_does_not_matter(assemble, text):
    assert assemble(text).simulate(9, 200) == (200, 28)


def test_the_command_line_runs_it_encrypted(tmp_path):
    (tmp_path / "my-program.s8").write_text(PROGRAM)
    command = [sys.executable, "-m", "lutsmith", "try", tmp_path / "my-program.s8", "201", "77"]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout) == [201, 28]


def test_output_types_say_how_to_read_a_byte(assemble):
    circuit = assemble(".in a: int4", ".out a, a: int8, a: uint2, a: boolean")
    assert circuit.simulate(-3) == (253, -3, 1, True)


def test_a_fixed_point_register_is_two_bytes(assemble):
    circuit = assemble(
        ".in x: fixed",
        ".out x.int: int8, x.frac, y, y: ufixed, z",
        "FMOV y, x",
        "MOVi y.frac, 64",
        "FADD z, y, y",
    )
    assert circuit.simulate(-4.5) == (-5, 128, -4.75, 251.25, -9.5)


def test_a_short_table_serves_a_narrow_index(assemble):
    circuit = assemble(
        ".in a\n.out r\nANDi i, a, 3\nXOP r, i, t\n.table t\n.byte 5, -1\n.byte 7, 0"
    )
    assert [circuit.simulate(a) for a in range(4, 8)] == [5, 255, 7, 0]


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("ADDD r, a, a", 1, "'ADDD' is not an instruction.*try: ADD"),
        ("ADD r, a", 1, "ADD takes 3 operands, not 2"),
        ("ADD r a, a", 7, "unexpected 'a'.*write ','"),
        ("ADD r, a,", 10, "unexpected end of line"),
        ("ADD r, a, 3", 11, "takes registers, not numbers.*try: ADDi"),
        ("ADDi r, a, a", 12, "needs a number here"),
        ("SUBi r, 3, a", 9, "needs a name here"),
        ("CSELi 1, a, 2, 3", 7, "needs a name here"),
        ("ADDi r, a, #3", 12, "start a comment with ;"),
        ("ADDi r, a, 256", 12, "from -128 to 255"),
        ("GTi r, a, -1", 11, "from 0 to 255"),
        ("SGTi r, a, 200", 12, "from -128 to 127"),
        ("DIV4i r, a, 16", 13, "from 0 to 15"),
        ("SHLi r, a, -1", 12, "from 0 to 255"),
        ("MULi r, a, 1.5", 12, "1.5 is not an integer"),
        ("FADDi r, x, 128", 13, "from -128 to 127.99609375"),
        ("FMULi r, x, 0.001", 1, "rounds to 0"),
        ("ADD r, a, b", 11, "'b' has no value yet"),
        ("MAX r, a, s", 11, "'s' is signed.*try: SMAX, or UMAX"),
        ("ADD r, a, x", 11, "'x' is a fixed-point number"),
        ("FADD r, x, a", 12, "'a' is a byte"),
        ("FMOV r.int, x", 6, "is one byte"),
        ("MOV r, x.low", 8, "try: x.int or x.frac"),
        ("XOP r, a, nothing", 11, "there is no table 'nothing'"),
        ("XOP r, a, t\n.table t\n.byte 1, 2", 11, "has 2 entries, and this index needs 256"),
        (".byte 1", 1, "must follow .table"),
        (".in A", 5, "declared twice; first on line 1"),
        (".in x.int", 5, "must be a whole register"),
        (".in w: uint16", 8, "'uint16' is not a type here"),
        (".out q\nMOV r, a", 6, "'q' has no value yet"),
        (".data", 1, "the directives are"),
        (".input b", 1, "the directives are"),
    ],
)
def test_errors_point_to_line_and_column(assemble, line, column, message):
    with pytest.raises(ls.CompileError, match=f"(?s){message}") as error:
        assemble(".in a, s: int8, x: fixed", ".out r", line)
    assert (error.value.line, error.value.column) == (3, column)


@pytest.mark.parametrize(("text", "missing"), [("", ".in"), (".in a\nMOV r, a", ".out")])
def test_a_program_needs_ports(assemble, text, missing):
    with pytest.raises(ls.CompileError, match=f"no {missing} line"):
        assemble(text)


def test_microcode_keeps_a_register_unsigned(assemble):
    lines = ".in a: int4, b: uint3", ".out t", "ADDi c, b, 8", "ADD r, a, c", "GTi t, r, 3"
    circuit = assemble(*lines, prefer="tree")
    assert [circuit.simulate(a, 1) for a in (-8, -6, -5, 7)] == [0, 0, 1, 1]
