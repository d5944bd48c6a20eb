"""Every instruction, under simulation, against a reference that works on bit patterns."""

import itertools
import random

import pytest

from lutsmith.languages.instructions import INSTRUCTIONS
from lutsmith.languages.microcode import MICROCODE


def signed(bits, width=8):
    return bits - (bits >> width - 1 << width)


def rotate(a, n):
    text = f"{a:08b}"
    return int(text[n % 8 :] + text[: n % 8], 2)


def divide(a, b):
    return divmod(a, b) if b else (0, 0)


ORDERED = {
    "MIN": min,
    "MAX": max,
    "GT": lambda a, b: a > b,
    "GTE": lambda a, b: a >= b,
    "LT": lambda a, b: a < b,
    "LTE": lambda a, b: a <= b,
}
SIGN_MATTERS = ORDERED | {
    "MULM": lambda a, b: a * b // 256,
    "DIV": lambda a, b: divide(a, b)[0],
    "MOD": lambda a, b: divide(a, b)[1],
    "DIV4": lambda a, b: divide(a, b % 16)[0],
    "MOD4": lambda a, b: divide(a, b % 16)[1],
    "DIV_DEC": lambda a, b: divide(256 * divide(a, b)[1], b)[0],
}
BINARY = {
    **SIGN_MATTERS,
    **{"U" + name: f for name, f in SIGN_MATTERS.items()},
    **{"S" + name: lambda a, b, f=f: f(signed(a), signed(b)) for name, f in SIGN_MATTERS.items()},
    **dict.fromkeys(["SHL", "USHL", "SSHL"], lambda a, n: a * 2**n),
    **dict.fromkeys(["SHR", "SSHR"], lambda a, n: signed(a) // 2**n),
    "USHR": lambda a, n: a // 2**n,
    "ROL": rotate,
    "ROR": lambda a, n: rotate(a, -n),
    "ADD": lambda a, b: a + b,
    "SUB": lambda a, b: a - b,
    "MUL": lambda a, b: a * b,
    "AND": lambda a, b: a & b,
    "OR": lambda a, b: a | b,
    "XOR": lambda a, b: a ^ b,
    "EQ": lambda a, b: a == b,
    "CDUP": lambda c, a: a if c else 0,
    "NCDUP": lambda c, a: 0 if c else a,
}
UNARY = {
    "MOV": lambda a: a,
    "NEG": lambda a: -a,
    "ABS": lambda a: abs(signed(a)),
    "INV": lambda a: ~a,
    "TZR": lambda a: a == 0,
}
# On counts of 1/256.
FIXED_BINARY = {
    **{"F" + name: f for name, f in ORDERED.items()},
    "FEQ": lambda a, b: a == b,
    "FADD": lambda a, b: a + b,
    "FSUB": lambda a, b: a - b,
    "FMUL": lambda a, b: a * b // 256,
    "FDIV": lambda a, b: divide(256 * a, b)[0],
}
FIXED_UNARY = {"FMOV": lambda a: a, "FNEG": lambda a: -a, "FABS": abs, "FTZR": lambda a: a == 0}
OTHERS = "ADDZ CSEL CSELi MOVi DC RC XOP XOPN FMOVi FCDUP FCDUPi FNCDUP FNCDUPi FCSEL FCSELi"

CORNERS = [0, 1, 2, 7, 8, 15, 16, 127, 128, 129, 255]
FIXED_CORNERS = [0, 1, -1, 255, 256, -256, 1234, -4321, 32767, -32768]


def pairs(corners, low, high):
    draw = random.Random(1).randint
    samples = [(draw(low, high), draw(low, high)) for _ in range(100)]
    return [*itertools.product(corners, repeat=2), *samples]


def as_fixed(result):
    return result if isinstance(result, bool) else signed(result % 2**16, 16) / 256


@pytest.fixture
def each(assemble):
    """One circuit with a result for each (mnemonic, operands)."""

    def function(inputs, instructions, **options):
        lines = [f"{name} r{i}, {rest}\n.out r{i}" for i, (name, rest) in enumerate(instructions)]
        return assemble(f".in {inputs}", *lines, **options)

    return function


def test_no_instruction_is_left_out():
    binary = [name + suffix for name in BINARY | FIXED_BINARY for suffix in ("", "i")]
    tested = {*binary, *UNARY, *FIXED_UNARY, *OTHERS.split()}
    assert tested == {instruction.mnemonic for instruction in INSTRUCTIONS.values()}


def family(operation):
    """An operation under each of its prefixes for bytes."""
    return [prefix + operation for prefix in ("", "U", "S") if prefix + operation in BINARY]


OPERATIONS = [name for name in BINARY if name[1:] not in BINARY or name[0] not in "US"]


@pytest.mark.parametrize("operation", OPERATIONS)
def test_two_registers(each, operation):
    names = family(operation)
    circuit = each("a, b", [("MOV", "a"), *((name, "a, b") for name in names)])
    for a, b in pairs(CORNERS, 0, 255):
        assert circuit.simulate(a, b) == (a, *(BINARY[name](a, b) % 256 for name in names)), (a, b)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_immediates_on_all_bytes(each, operation):
    numbers = [0, 1, 7, 12] if "4" in operation else [0, 3, 8, 201]
    cases = list(itertools.product(family(operation), numbers))

    def spelled(name, n):
        return signed(n) if name[0] == "S" and name[1:] in SIGN_MATTERS else n

    circuit = each("a", [(f"{name}i", f"a, {spelled(name, n)}") for name, n in cases])
    for a in range(256):
        assert circuit.simulate(a) == tuple(BINARY[name](a, n) % 256 for name, n in cases), a


@pytest.mark.parametrize("type", ["uint8", "int8"])
def test_one_register_on_all_bytes(each, type):
    circuit = each(f"a: {type}", [(name, "a") for name in UNARY])
    for a in range(256):
        results = circuit.simulate(signed(a) if type == "int8" else a)
        assert results == tuple(f(a) % 256 for f in UNARY.values()), a


def test_registers_that_hold_signed_bytes(each):
    names = ["ADD", "SUB", "MUL", "AND", "OR", "XOR", "EQ", "CDUP"]
    names += ["SHL", "SHR", "USHR", "ROL", "ROR", "UGT", "SGT", "SMULM"]
    circuit = each("a: int8, b", [(name, "a, b") for name in names])
    for a, b in pairs(CORNERS, 0, 255):
        assert circuit.simulate(signed(a), b) == tuple(BINARY[n](a, b) % 256 for n in names), (a, b)


def test_selection(each):
    instructions = [("CSEL", "c, a, b"), ("CSELi", "c, 200, -3"), ("CSELi", "c, a, 9")]
    circuit = each("c, a, b", [*instructions, ("MOVi", "0x2A"), ("ADDZ", "r1, r3")])
    for c, (a, b) in itertools.product([0, 1, 2], pairs(CORNERS, 0, 255)):
        assert circuit.simulate(c, a, b) == ((a, 200, a, 42, 242) if c else (b, 253, 9, 42, 39))


def test_addz_of_a_byte_and_zero(each):
    circuit = each("a, b", [("ADDZ", "a, b")])
    for a in range(256):
        assert circuit.simulate(a, 0) == circuit.simulate(0, a) == a


def test_bits_on_all_bytes(assemble):
    bits = [f"b{i}" for i in range(8)]
    forwards, backwards = ", ".join(bits), ", ".join(reversed(bits))
    circuit = assemble(".in a", f".out r, {forwards}", f"DC {forwards}, a", f"RC r, {backwards}")
    for a in range(256):
        text = f"{a:08b}"[::-1]
        assert circuit.simulate(a) == (int(text, 2), *map(int, text))


@pytest.mark.parametrize("prefer", [None, "tree"])
def test_tables_on_all_bytes(assemble, prefer):
    table = random.Random(2).sample(range(256), 256)
    circuit = assemble(
        ".in a\n.out r, s\nXOP r, a, bytes\nXOPN s, a, nibbles",
        ".table bytes",
        *(f".byte {entry:#04x}" for entry in table),
        ".table nibbles\n.byte " + ", ".join(str(entry % 13) for entry in table),
        prefer=prefer,
    )
    for a in range(256):
        assert circuit.simulate(a) == (table[a], table[a] % 13)


@pytest.mark.parametrize("name", FIXED_BINARY)
def test_fixed_point(each, name):
    instructions = [(name, "a, b"), *((f"{name}i", f"a, {n}") for n in (-4.6, 0, 3))]
    circuit = each("a: fixed, b: fixed", instructions)
    for a, b in pairs(FIXED_CORNERS, -(2**15), 2**15 - 1):
        expected = tuple(as_fixed(FIXED_BINARY[name](a, n)) for n in (b, -1178, 0, 768))
        assert circuit.simulate(a / 256, b / 256) == expected, (a, b)


def test_fixed_point_moves(each):
    moves = [("FMOVi", "-1.5"), ("FCSEL", "c, a, b"), ("FCSELi", "c, 0.25, b")]
    moves += [("FCDUP", "c, a"), ("FNCDUP", "c, a"), ("FCDUPi", "c, 2"), ("FNCDUPi", "c, -0.5")]
    circuit = each("c: boolean, a: fixed, b: fixed", [(name, "a") for name in FIXED_UNARY] + moves)
    for c, (a, b) in zip(itertools.cycle([0, 1, 1]), pairs(FIXED_CORNERS, -(2**15), 2**15 - 1)):
        x, y = a / 256, b / 256
        moved = (-1.5, x, 0.25, x, 0, 2, 0) if c else (-1.5, y, y, 0, x, 0, -0.5)
        unary = tuple(as_fixed(f(a)) for f in FIXED_UNARY.values())
        assert circuit.simulate(c, x, y) == unary + moved


@pytest.mark.parametrize("name", [n for n in MICROCODE if n in BINARY and n[0] != "U"])
def test_microcode(each, name):
    circuit = each("a, b", [(name, "a, b")], prefer="tree", threads=1)
    assert "tree" in circuit.stats.strategies and circuit.stats.blind_rotations < 100
    for a, b in pairs(CORNERS, 0, 255):
        assert circuit.simulate(a, b) == BINARY[name](a, b) % 256, (a, b)


def test_microcode_on_signed_and_constant_registers(each):
    instructions = [("MOVi", "200"), ("ADDZ", "a, r0"), ("CSEL", "b, a, r0"), ("SMIN", "r0, a")]
    circuit = each("a: int8, b", [*instructions, ("UGT", "a, r0")], prefer="tree")
    for a, b in pairs(CORNERS, 0, 255):
        expected = 200, (a + 200) % 256, a if b else 200, min(signed(a), -56) % 256, a > 200
        assert circuit.simulate(signed(a), b) == expected, (a, b)
