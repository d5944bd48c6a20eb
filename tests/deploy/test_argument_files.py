"""Arguments as people type and save them."""

import io
import itertools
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
def function():
    return ls.compile(everything)._program.client.functions[0]


@pytest.fixture
def read(function, tmp_path):
    ports = {port.name: port for port in function.arguments}

    def read(name, suffix, contents):
        file = tmp_path / f"argument.{suffix}"
        file.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        (integers,) = _runtime.read_argument(f"@{file}", function, name)
        return np.asarray(from_integers(type_of(ports[name]), integers)).tolist()

    return read


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def npy_with(header, data=b"", version=(1, 0)):
    length = len(header).to_bytes(2 if version[0] == 1 else 4, "little")
    return b"\x93NUMPY" + bytes(version) + length + header.encode() + data


def header_of(descr="'<i2'", order="False", shape="(2, 3)"):
    return f"{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}\n"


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
        ("reals", "csv", "1.5;-0.25\n2.125;3", REALS),
        ("reals", "csv", "1.1250;2.125\n0;3", [[1.125, 2.125], [0, 3]]),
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
        ("reals", "csv", "1;0\n2.125;3", "thousands separator; drop the separator, or add a 0"),
        ("matrix", "csv", "1,,3\n400,5,6", "line 1, column 2: the cell is empty"),
        ("matrix", "csv", "1,2,3\n400,5", "line 2 has 2 numbers"),
        ("matrix", "csv", "1,2\n3,4\n5,6", r"shape \(3, 2\), and it needs \(2, 3\)"),
        ("vector", "csv", "bid\nsoon\n8\n9", "start at line 3"),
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


@pytest.mark.filterwarnings("ignore:.*Python 2")
@pytest.mark.parametrize(
    "header",
    [
        *(
            "{" + ", ".join(items) + "}"
            for items in itertools.permutations(
                ["'descr': '>i2'", "'fortran_order': True", "'shape': (2, 3)"]
            )
        ),
        '{"descr":"<i2","fortran_order":False,"shape":(2,3)}',
        "{ 'shape' : ( 2 ,\n 3 , ) ,\r\n\t'descr' : \"<i2\" , 'fortran_order' : True , }   \n",
        "{u'descr': u'<i2', '''fortran_order''': False, 'shape': (2L, 3L), }",
    ],
)
def test_a_header_has_any_order_quoting_and_spacing(read, header):
    file = npy_with(header, bytes(range(12)))
    assert read("matrix", "npy", file) == np.load(io.BytesIO(file)).tolist()


@pytest.mark.parametrize("code", "?bhiqBHIQefd")
def test_every_spelling_of_a_type(read, code):
    type = np.dtype(code)
    spellings = [order + rest for order in ("", *"<>=|") for rest in (code, type.str[1:])]
    for descr in (type.name, *spellings):
        array = np.array([0, 1, 100], descr)
        file = npy_with(header_of(repr(descr), shape="(3,)"), array.tobytes())
        assert read("vector", "npy", file) == array.tolist(), descr


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version_of_the_format(read, version):
    np.lib.format.write_array(file := io.BytesIO(), np.array(MATRIX), version)
    assert read("matrix", "npy", file.getvalue()) == MATRIX


def test_any_byte_but_zero_is_true(read):
    file = npy_with(header_of("'|b1'", shape="(3,)"), bytes([0, 2, 255]))
    assert read("vector", "npy", file) == [0, 1, 1]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (header_of(order="true"), "expected True or False"),
        (header_of(order="1"), "expected True or False"),
        (header_of(shape="(2, -4294967293)"), "expected a shape"),
        (header_of(shape="(2, 4294967299)"), "expected a shape"),
        (header_of(shape="(2 3)"), r"expected '\)'"),
        (header_of(shape="(2.3)"), r"expected '\)'"),
        (header_of(shape="(" + "1, " * 100 + "2, 3)"), "expected a shape"),
        (header_of(shape="(2, 2)"), "12 bytes of data do not match"),
        (header_of(shape="(2, 3), 'shape': (3, 2)"), "once each"),
        (header_of(shape="(2, 3), 'offset': 4"), "once each"),
        ("{'descr': '<i2', 'shape': (2, 3)}", "once each"),
        (header_of() + "{}", "expected its end"),
        ("{'descr': '<i2", "header is damaged"),
        ("", "header is damaged"),
        (header_of("[('a', '<i2')]"), "it holds records"),
        (header_of("'<b2'"), "the type '<b2'"),
        (header_of("'!i2'"), "the type '!i2'"),
        (header_of("'<M8[s]'"), "the type '<M8"),
        (header_of("'long'"), "of a stated width"),
    ],
    ids=lambda value: value[-24:],
)
def test_doubtful_headers_name_the_cause(read, header, cause):
    with pytest.raises(ls.ArgumentError, match=cause):
        read("matrix", "npy", npy_with(header, bytes(12)))


def test_a_type_that_is_not_text_is_refused(read):
    file = npy_with(header_of(), bytes(12)).replace(b"<i2", b"\xff\xfe2")
    with pytest.raises(ls.ArgumentError, match="it holds the type"):
        read("matrix", "npy", file)


@pytest.mark.parametrize("version", [(0, 0), (1, 1), (4, 0)])
def test_unknown_versions_are_refused(read, version):
    with pytest.raises(ls.ArgumentError, match="version {}.{} of NumPy".format(*version)):
        read("matrix", "npy", npy_with(header_of(), bytes(12), version))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("amount\nNA\n20\n30\n", "line 2, column 1: 'NA' is not a number"),
        ("amount\n#DIV/0!\n20\n", "line 2, column 1: '#DIV/0!' is not a number"),
        ("-\n20\n", "line 1, column 1: '-' is not a number"),
        ('amount\n10\n""\n30\n', "line 3, column 1: the cell is empty"),
        ("price\n1,5\n", "may be two numbers, or one with a decimal comma"),
    ],
)
def test_a_list_never_gains_or_loses_an_item_unseen(tmp_path, contents, cause):
    circuit = ls.compile(lambda items: len(items), ls.list(ls.fixed(7, 1), up_to=4))
    (file := tmp_path / "items.csv").write_text(contents)
    with pytest.raises(ValueError, match=cause):
        _runtime.read_argument(f"@{file}", circuit._program.client.functions[0], "items")


def test_no_number_loses_bits_by_passing_through_a_float():
    whole, fixed = (ls.compile(lambda x: x, type) for type in (ls.uint64, ls.fixed(64, 2)))
    for number in (Fraction(2**60 + 1), Fraction(2**61 + 1, 2), np.longdouble(2**60) + 1):
        for circuit in (whole, fixed):
            with pytest.raises(ls.ArgumentError, match="which a float would round"):
                circuit.encrypt(number)
    assert whole.simulate(Fraction(2**60)) == whole.simulate(2.0**60) == 2**60
    assert fixed.simulate(Fraction(1, 3)) == 0.25
