"""Arguments as people type and save them."""

import io
from fractions import Fraction

import numpy as np
import pytest

import lutsmith as ls
from lutsmith import _runtime
from lutsmith.circuits.ports import from_integers, type_of

MATRIX = [[1, -2, 3], [400, 5, 6000]]
REALS = [[1.5, -0.25], [2.125, 3.0]]


def everything(
    matrix: ls.int16[2, 3],
    vector: ls.uint16[3],
    reals: ls.fixed(4, 4)[2, 2],
    flags: ls.boolean[2],
    wide: ls.uint(100),
):
    return flags


@pytest.fixture(scope="module")
def ports():
    return {p.name: p for p in ls.compile(everything)._program.client.functions[0].arguments}


@pytest.fixture
def read(ports, tmp_path):
    def read(name, suffix, contents):
        file = tmp_path / f"argument.{suffix}"
        file.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        integers = _runtime.read_argument(f"@{file}", ports[name])
        return np.asarray(from_integers(type_of(ports[name]), integers)).tolist()

    return read


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "suffix", "contents", "expected"),
    [
        ("matrix", "csv", "1,-2,3\n400,5,6000", MATRIX),
        ("matrix", "CSV", "\ufeffa;b;c\r\n\r\n1;-2;3;;\r\n400;5;6000;;\r\n;;;;\r\n", MATRIX),
        ("matrix", "csv", 'Sales, 2024\n"a","b","c"\n"1", -2 ,+3\r400,5.0,6e3\n# end\n', MATRIX),
        ("matrix", "tsv", "1\t-2\t3\n400\t5\t6000\n", MATRIX),
        ("vector", "csv", "bid\n7\n08\n9\n", [7, 8, 9]),
        ("vector", "csv", "7,8,9", [7, 8, 9]),
        ("reals", "csv", "1.5,-.25\n2.125,3", REALS),
        ("reals", "csv", "1,5;-0,25\n2,125;3", REALS),
        ("flags", "csv", "TRUE,false", [True, False]),
        ("wide", "csv", f"{2**100 - 1}.0\n", 2**100 - 1),
        ("matrix", "json", "\ufeff[[1, -2, 3],\r\n [400, 5.0, 6e3]]\r\n", MATRIX),
        ("reals", "json", "[[1.51, -0.25], [2.15625, 3]]", REALS),
        ("wide", "json", str(2**100 - 1), 2**100 - 1),
        ("matrix", "npy", npy(np.array(MATRIX, ">i2")), MATRIX),
        ("matrix", "npy", npy(np.asfortranarray(MATRIX, np.float32)), MATRIX),
        ("reals", "npy", npy(np.array(REALS, np.float16)), REALS),
        ("flags", "npy", npy(np.array([False, True])), [False, True]),
        ("wide", "npy", npy(np.uint64(2**64 - 1)), 2**64 - 1),
        ("wide", "npy", npy(3.0 * 2**90), 3 * 2**90),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
def test_files_give_their_numbers(read, name, suffix, contents, expected):
    assert read(name, suffix, contents) == expected


@pytest.mark.parametrize(
    ("name", "suffix", "contents", "cause"),
    [
        ("matrix", "csv", "1;-2;3\n400;5;6.000", r"line 2, column 3: '6.000' may have a fraction"),
        ("matrix", "csv", '1,-2,3\n400,5,"6,000"', "thousands separator"),
        ("reals", "csv", "1,5;0\n2.125;3", "thousands separator"),
        ("matrix", "csv", "1,,3\n400,5,6", "line 1, column 2: the cell is empty"),
        ("matrix", "csv", "1,2,3\n400,5", "line 2 has 2 numbers"),
        ("matrix", "csv", "1,2\n3,4\n5,6", r"shape \(3, 2\), and it needs \(2, 3\)"),
        ("vector", "csv", "bid\nn/a\n8\n9", "start at line 3"),
        ("vector", "csv", "7\n#N/A\n8\n9", "line 2, column 1"),
        ("matrix", "csv", "0,1,2\n1,2,3\n4,5,6", "header of numbers"),
        ("vector", "csv", "7kg\n7\n8\n9", "'7kg' is not a number"),
        ("vector", "csv", "7\nNaN\n9", "line 2, column 1: 'NaN' is not a number"),
        ("vector", "csv", "7,8,9".encode("utf-16"), "save it as UTF-8"),
        ("vector", "csv", "a,b,c\n", "no row of numbers"),
        ("wide", "csv", "1.23457E+20", "would be rounded"),
        ("vector", "json", "[7, 8, 65536]", r"65536 is outside the range \[0, 65535\]"),
        ("reals", "json", "[[8.0, 0], [0, 0]]", r"outside the range \[-8.0, 7.9375\]"),
        ("vector", "json", "[7, 8, 0.5]", "0.5 is not a whole number"),
        ("vector", "json", '[7, 8, "9"]', 'the string "9"'),
        ("vector", "json", "[7, 8, 9,]", "not JSON.*line 1, column 10"),
        ("matrix", "json", "[[1, 2, 3, 4], [5, 6]]", "differ in length"),
        ("matrix", "json", "[[1, 2, 3], 4]", "differ in length"),
        ("vector", "json", "[1, [2], 3]", "differ in length"),
        ("vector", "json", "[" * 10**5, "too deeply"),
        ("vector", "npy", npy(np.arange(3))[:-1], "damaged"),
        ("vector", "npy", npy(np.array([1, 2, 2**70])), "wider integers as JSON"),
        ("vector", "npy", npy(np.array([1, 2, np.inf])), "inf is not a number"),
        ("vector", "npy", "[7, 8, 9]", "numpy.save"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
def test_doubtful_files_name_the_cause(read, name, suffix, contents, cause):
    with pytest.raises(ls.ArgumentError, match=f"argument '{name}', in .*{cause}"):
        read(name, suffix, contents)


def test_no_number_loses_bits_by_passing_through_a_float():
    whole, fixed = (ls.compile(lambda x: x, type) for type in (ls.uint64, ls.fixed(64, 2)))
    for number in (Fraction(2**60 + 1), Fraction(2**61 + 1, 2), np.longdouble(2**60) + 1):
        for circuit in (whole, fixed):
            with pytest.raises(ls.ArgumentError, match="which a float would round"):
                circuit.encrypt(number)
    assert whole.simulate(Fraction(2**60)) == whole.simulate(2.0**60) == 2**60
    assert fixed.simulate(Fraction(1, 3)) == 0.25
