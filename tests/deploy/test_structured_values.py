"""Records, text, lists and choices on their way through every host."""

import ctypes
import dataclasses
import enum
import hashlib
import json
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from processes import LUTSMITH, Tool
from test_c_api import INVALID_ARGUMENT, OK, RAISED, Argument, Bytes, Handle, Library, Size
from test_service import TOKEN, serving

import lutsmith as ls
from lutsmith import _runtime


class Color(enum.Enum):
    RED = "r"
    GREEN = "g"


@dataclasses.dataclass
class Person:
    name: ls.text(3)
    age: ls.uint2 | None
    color: Color


class Bid(NamedTuple):
    price: ls.uint2
    is_firm: bool


class EmptyError(LookupError):
    pass


def people(rows: ls.list(Person, up_to=2)):
    return rows


def person(one: Person):
    return one


def words(text: ls.text(3), data: ls.bytes(up_to=2), color: Color | None):
    return {"text": text, "data": data, "is_red": color == Color.RED}


def nested(rows: ls.list(ls.list(ls.uint2, up_to=2), 2)):
    return rows


def numbers(v: ls.list(ls.uint2, up_to=3)) -> ls.list(ls.uint2, up_to=3):
    return v


def pairs(v: ls.list(ls.uint2[2], up_to=3)):
    return len(v)


def tally(a: ls.uint1, b: ls.uint1):
    return {a, b}, {a: b}


def matches(text: ls.text(1), wanted: ls.clear(ls.text(1))):
    return text == wanted


def firm(bids: ls.list(Bid, 2)):
    return [bid.price for bid in bids if bid.is_firm]


def check(x: ls.uint1):
    if not x:
        raise EmptyError("nothing")


def reverse(text: ls.text(2)) -> ls.text(2):
    return text[::-1]


def add(total: ls.uint3, x: ls.uint1):
    return (total + x) % 8


def parts(x: ls.uint4):
    return x % 2, x % 8, x


ANN, BO = Person("A,n", 3, Color.GREEN), Person("", None, Color.RED)
PEOPLE = [{"name": "A,n", "age": 3, "color": "GREEN"}, {"name": "", "age": None, "color": "RED"}]
FUNCTIONS = [people, person, words, nested, numbers, pairs, tally, matches, firm, check]


@pytest.fixture(scope="module")
def circuit():
    functions = {f.__name__: f for f in (*FUNCTIONS, reverse, add, parts)}
    circuit = ls.compile(functions, composable=True, public_key=True, sanitize=False)
    circuit.keygen()
    return circuit


@pytest.fixture(scope="module")
def folder(circuit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("structured")
    circuit.save(folder / "program")
    circuit.build(folder / "tool")
    circuit.client.secret_key.save(folder / "secret")
    circuit.client.evaluation_keys.save(folder / "evaluation")
    circuit.client.public_key.save(folder / "public")
    return folder


@pytest.fixture(scope="module")
def tool(folder):
    return Tool(folder, folder / "tool")


def served(circuit, *values, **clear):
    """What the server's results decrypt to, after a trip through bytes."""
    result = circuit.server.run(*values, evaluation_keys=circuit.client.evaluation_keys, **clear)
    values = result if isinstance(result, tuple) else [result]
    return circuit.decrypt(ls.Value.deserialize(b"".join(value.serialize() for value in values)))


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (people, ([ANN, BO],)),
        (people, ([],)),
        (person, (ANN,)),
        (words, ("\0\x7f", b"\0\xff", Color.GREEN)),
        (words, ("", b"", None)),
        (nested, ([[], [3, 0]],)),
        (tally, (1, 0)),
        (tally, (1, 1)),
        (firm, ([Bid(1, False), Bid(2, True)],)),
        (check, (1,)),
    ],
)
def test_the_compiled_program_gives_what_python_does(circuit, function, arguments):
    assert circuit[function.__name__].simulate(*arguments) == function(*arguments)


def test_a_loaded_program_has_no_classes(circuit, folder):
    client = ls.Client.load(folder / "program", folder / "secret")["person"]
    server, keys = ls.Server.load(folder / "program")["person"], circuit.client.evaluation_keys
    result = server.run(client.encrypt(PEOPLE[0]), evaluation_keys=keys)
    assert client.decrypt(result) == SimpleNamespace(**PEOPLE[0])
    assert circuit["person"].decrypt(result) == ANN
    loaded = ls.load(folder / "program")["people"]
    assert loaded.simulate([BO, ("A,n", 3, "GREEN")]) == [
        SimpleNamespace(**x) for x in PEOPLE[::-1]
    ]


def test_many_rows(circuit):
    assert circuit["numbers"].run_many([[3, 1], [], [2]]) == [[3, 1], [], [2]]
    assert circuit["tally"].run_many([(0, 1)]) == [tally(0, 1)]
    assert circuit["matches"].run_many(["a", "b", ""], wanted="b") == [False, True, False]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("words", ("abcd", b"", None), r"text must be text\(3\), but has a length of 4"),
        ("words", ("é", b"", None), "'é', which is not ASCII"),
        ("words", ("", "a", None), r"data must be bytes\(up_to=2\), but is 'a'"),
        ("words", ("", b"", "BLUE"), "is 'BLUE'; its members are RED, GREEN"),
        ("people", ([ANN] * 3,), "has 3 items"),
        ("people", ([ANN, {"name": "", "age": 1}],), r"rows\[1\] must .* no field 'color'"),
        ("person", ({**PEOPLE[0], "town": 1},), "has a field 'town'"),
        ("person", (5,), r"must be Person\(.*but is 5"),
        ("person", (Person("", 4, Color.RED),), r"one.age holds 4, which is outside"),
        ("numbers", ([1.5],), "holds 1.5"),
        ("numbers", ([None],), r"v\[0\] must be uint2, but is None"),
        ("nested", ([[1]],), "has 1 items"),
    ],
)
def test_a_bad_argument_names_its_cause(circuit, name, arguments, cause):
    with pytest.raises(ls.ArgumentError, match=cause):
        circuit[name].encrypt(*arguments)


def test_an_exception_is_its_own_class_or_its_base(circuit, folder):
    result = circuit["check"].run(0)
    for call in (lambda: circuit["check"].decrypt(result), lambda: circuit["check"].simulate(0)):
        with pytest.raises(EmptyError, match="nothing"):
            call()
    with pytest.raises(LookupError, match="nothing") as caught:
        ls.Client.load(folder / "program", folder / "secret")["check"].decrypt(result)
    assert caught.type is LookupError


def test_a_public_key_encrypts_a_list_or_its_items(circuit):
    key, bids = circuit.client.public_key["firm"], [Bid(3, True), Bid(1, False)]
    for whole in (bids, tuple(bids)):
        assert served(circuit["firm"], key.encrypt(bids=whole)) == [3]
    assert served(circuit["firm"], ls.stack(key.encrypt(bids=bid) for bid in bids)) == [3]
    rows = [circuit.client.public_key["nested"].encrypt(rows=row) for row in ([2, 1], [])]
    assert served(circuit["nested"], ls.stack(rows)) == [[2, 1], []]
    with pytest.raises(ls.ArgumentError, match=r"as one item, .*bids.price holds 4"):
        key.encrypt(bids=Bid(4, True))


def test_results_are_arguments(circuit):
    own = circuit["reverse"]
    assert served(own, own.run("ab")) == "ab"
    assert served(circuit["numbers"], circuit["numbers"].run([2, 1])) == [2, 1]


def test_a_plain_value_stands_for_an_encrypted_one(circuit):
    _, x = circuit["add"].encrypt(0, 1)
    assert served(circuit["add"], 6, x) == circuit["add"].decrypt(circuit["add"].run(6, x)) == 7
    assert served(circuit["numbers"], [3]) == [3]
    with pytest.raises(ls.ArgumentError, match="total holds 8"):
        served(circuit["add"], 8, x)
    with pytest.raises(ls.ArgumentError, match="takes 2 arguments"):
        served(circuit["add"], x)


def test_results_of_different_ranges_stack_and_split(circuit):
    own = circuit["parts"]
    stacked = ls.Value.deserialize(ls.stack(own.run(15)).serialize())
    assert own.decrypt(stacked).tolist() == [1, 7, 15]
    assert own.decrypt(stacked[::-2]).tolist() == [15, 1]
    assert [own.decrypt(value) for value in stacked] == [1, 7, 15]
    assert served(own, stacked[-1]) == (1, 7, 15)
    with pytest.raises(IndexError):
        stacked[3]
    with pytest.raises(ls.ArgumentError, match="picks no element"):
        stacked[3:]
    for misuse in (lambda: list(stacked[0]), lambda: 7 in stacked):
        with pytest.raises(TypeError):
            misuse()


def test_a_service_takes_clear_text_and_plain_values(circuit, folder):
    command = [*LUTSMITH, "serve", folder / "program", "--port", "0", "--clear", "wanted=b"]
    keys, own = circuit.client.evaluation_keys, circuit["matches"]
    with serving(command) as url, ls.RemoteServer(url, TOKEN) as remote:
        results = remote["matches"].run_many([own.encrypt("b"), "a"], evaluation_keys=keys)
        assert list(map(own.decrypt, results)) == [True, False]
        rows = remote["numbers"].run(circuit["numbers"].encrypt([1, 2]), evaluation_keys=keys)
        assert circuit["numbers"].decrypt(rows) == [1, 2]


def run_by(tool, function, *files):
    tool(f"run --function {function} --evaluation evaluation -o out", *files)
    return json.loads(tool(f"decrypt --function {function} --secret secret out"))


@pytest.mark.parametrize(
    ("function", "operands", "expected"),
    [
        ("person", [json.dumps(PEOPLE[0])], PEOPLE[0]),
        ("words", ['a"', "[0, 255]", "RED"], {"text": 'a"', "data": [0, 255], "is_red": True}),
        ("tally", ["1", "0"], [[0, 1], {"1": 0}]),
    ],
)
def test_the_executable_reads_and_prints_json(tool, function, operands, expected):
    tool(f"encrypt --function {function} --secret secret -o in", *operands)
    assert run_by(tool, function, "in") == expected


def test_the_executable_joins_the_items_of_several_parties(tool):
    for file, row in [("first", "[2, 1]"), ("second", "[]")]:
        tool(f"encrypt --function nested --public public --argument rows -o {file}", row)
    assert run_by(tool, "nested", "first", "second") == [[2, 1], []]


def test_the_executable_describes_parameters(tool):
    text = tool("describe")
    assert '{name: text of up to 3, age: null | in [0, 3], color: "RED" | "GREEN"}' in text
    assert "wanted: clear, text of up to 1" in text


@pytest.fixture
def read(circuit, tmp_path):
    """The numbers of each port that the executable would read, and those of Python's value."""
    natives = {function.name: function for function in circuit._program.client.functions}

    def read(name, given, suffix="", expected=None):
        function = circuit[name].client._function
        parameter, file = function.parameters[0], tmp_path / f"argument.{suffix}"
        if suffix:
            np.save(file, given) if suffix == "npy" else file.write_bytes(given.encode())
        ports = _runtime.read_argument(
            f"@{file}" if suffix else given, natives[name], parameter.name
        )
        wanted = function.numbers(parameter, expected).values()
        assert [list(port) for port in ports] == [np.ravel(port).tolist() for port in wanted]

    return read


@pytest.mark.parametrize(
    "text",
    [
        'name,age,color\n"A,n",3,GREEN\n,,RED\n',
        '\ufeffColor;Name;Age\r\nGREEN;A,n;3\r\n;;\r\nRED;"";\r\n',
        'Members\n\nid,name,note,age,color\n1,"A,n","a ""b""\nc",3.0,GREEN\n2,,,,RED',
        'age, name, color\n3, "A,n" , GREEN\n , , RED\n',
        "age | name | color\n3   | A,n  | GREEN\n    |      | RED\n",
    ],
)
def test_columns_are_found_by_name(read, text):
    read("people", text, "csv", [ANN, BO])


@pytest.mark.parametrize(
    ("name", "given", "suffix", "expected"),
    [
        ("person", "name,age,color\n a ,0,RED", "csv", Person(" a ", 0, Color.RED)),
        ("people", "name,age,color\n", "csv", []),
        ("numbers", "count\n3\n1\n", "csv", [3, 1]),
        ("numbers", np.array([3, 1]), "npy", [3, 1]),
        ("numbers", np.array([], int), "npy", []),
        ("pairs", "x,y\n3,1\n0,2\n", "csv", [[3, 1], [0, 2]]),
        ("pairs", np.array([[3, 1]]), "npy", [[3, 1]]),
        ("words", "12", "", "12"),
        ("words", '"@\\n"', "", "@\n"),
    ],
)
def test_lists_and_text_as_people_give_them(read, name, given, suffix, expected):
    read(name, given, suffix, expected)


@pytest.mark.parametrize(
    ("name", "given", "suffix", "cause"),
    [
        ("people", "name,age\na,1", "csv", "line 1 has no column 'color'"),
        ("people", "a,1,RED", "csv", "needs a header that names the columns name, age, color"),
        ("people", "name,age,color\na,b,1,RED", "csv", "line 2 has 4 cells"),
        ("people", 'name,age,color\n"a,1,RED', "csv", "quote on line 2 is never closed"),
        ("people", "name,age,color\na,4,RED", "csv", r"line 2, \[0\].age: .*4"),
        ("people", "name,age,color\na,1,red", "csv", 'one of "RED", "GREEN", and found "red"'),
        ("people", np.zeros(2, int), "npy", "holds only numbers"),
        ("person", '{"name": "", "age": 1}', "", "'color' is missing"),
        ("person", '{"nam": ""}', "", "no field 'nam'"),
        ("numbers", "1,2,3,0", "csv", "needs up to 3 numbers"),
        ("pairs", np.zeros((2, 3), int), "npy", r"up to 3 items of the shape \(2"),
        ("words", "abcd", "", "length of up to 3, and found 4"),
        ("words", "é", "", "not ASCII"),
        ("numbers", "[" * 10_000, "", "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_names_its_cause(read, name, given, suffix, cause):
    with pytest.raises(ValueError, match=cause):
        read(name, given, suffix)


class Function(ctypes.Structure):
    _fields_ = (("index", Size), ("name", ctypes.c_char_p), ("arguments", Size), ("results", Size))


class Range(ctypes.Structure):
    _END = ctypes.POINTER(ctypes.c_int64)
    _fields_ = (("low", _END), ("high", _END), ("low_words", Size), ("high_words", Size))


class Type(ctypes.Structure):
    _fields_ = (
        *(("name", ctypes.c_char_p), ("rank", Size), ("shape", ctypes.POINTER(ctypes.c_uint32))),
        *(("count", Size), ("words", Size), ("fraction_bits", Size), ("is_clear", ctypes.c_int)),
    )


def json_in(text):
    return json.loads(ctypes.string_at(text.data, text.size))


def test_the_c_api_lists_functions_types_and_ranges(folder):
    c = Library()
    client = c.load("client", folder / "program")
    count = c.make("function_count", client, kind=Size).value
    listed = [c.make("function_at", client, at, kind=Function) for at in range(count)]
    described = json_in(c.make("describe", client, kind=Bytes))
    assert [f.name.decode() for f in listed] == [f["name"] for f in described]
    own = next(f for f in listed if f.name == b"numbers")
    assert described[own.index]["parameters"][0]["arguments"] == [0, 1]
    result = c.make("result_type", client, own.index, 0, kind=Type)
    assert (own.results, result.rank, result.shape[0]) == (2, 1, 3)
    for name in ("argument_range", "result_range"):
        ends = c.make(name, client, own.index, 0, kind=Range)
        assert (ends.low[0], ends.high[0], ends.high_words) == (0, 3, 1)
        assert c.status(name, client, own.index, 2, ctypes.byref(ends)) == INVALID_ARGUMENT
    assert c.status("function_at", client, count, ctypes.byref(own)) == INVALID_ARGUMENT


def test_the_c_api_speaks_json(folder):
    c = Library()
    client, program = (c.load(kind, folder / "program") for kind in ("client", "program"))
    secret = c.load("secret_key", folder / "secret")
    keys, text = c.load("evaluation_keys", folder / "evaluation"), Bytes()

    def call(name, parameter, given):
        own = c.make("find_function", client, name, kind=Function)
        values, results = (Handle * own.arguments)(), (Handle * own.results)()
        start = client, secret, own.index
        if status := c.status("encrypt_json", *start, parameter, given, values, len(values)):
            return status, results
        row = (Argument * len(values))(*map(Argument, values))
        assert c.status("run", program, own.index, keys, row, len(row), results, own.results) == OK
        return c.status("decrypt_json", *start, results, own.results, ctypes.byref(text)), results

    assert call(b"check", b"x", b"0")[0] == RAISED
    for parameter, given in [(b"w", b"[]"), (b"v", b"[4]"), (b"v", b"["), (b"v", None)]:
        assert call(b"numbers", parameter, given)[0] == INVALID_ARGUMENT
    status, results = call(b"numbers", b"v", b"[3, 2]")
    assert (status, json_in(text)) == (OK, [3, 2])
    number, second = ctypes.c_int64(), c.make("take", Handle(results[0]), 1)
    assert (c.status("decrypt", secret, second, ctypes.byref(number), 1), number.value) == (OK, 2)
    assert c.status("take", Handle(results[0]), 3, ctypes.byref(Handle())) == INVALID_ARGUMENT


def with_structure(file, old, new):
    """With the identity and the checksum of a sound file."""
    body = file[80:].replace(old.encode(), new.ljust(len(old)).encode())
    described = body[: int.from_bytes(file[32:40], "little")]
    start = file[:16] + hashlib.sha256(described).digest()[:16] + file[32:48]
    return start + hashlib.sha256(start + body).digest() + body


@pytest.mark.parametrize(
    "structure",
    [
        *("", "[", "null", "-1", "true", "99", "{}", '{"text": 1}', '{"float": "[1]"}'),
        '{"items": {"constant": null}, "capacity": 1000000000000}',
        '{"items": 0, "capacity": 2}',
        '{"member": [], "class": "A"}',
        '{"returns": 0, "parameters": [["v", 1], ["w", 0]]}',
    ],
)
def test_a_damaged_structure_is_a_format_error(circuit, folder, tmp_path, structure):
    sound, path = circuit["numbers"].client._function.structure, tmp_path / "damaged"
    path.write_bytes(with_structure((folder / "program").read_bytes(), sound, structure))
    loaded = ls.load(path)["numbers"]
    with pytest.raises(ls.FormatError, match="structure"):
        loaded.simulate([1])
    with pytest.raises(ls.FormatError, match="structure"):
        _runtime.read_argument(
            "[1]", loaded._program.client.functions[loaded.client._function.index], "v"
        )
