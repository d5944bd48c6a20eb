"""Which functions can be traced, and how their types and results are read."""

import concurrent.futures
import functools
import linecache
import pickle
import runpy

import numpy as np
import pytest
from oracle import agrees, prepare, refused

import lutsmith as ls
from lutsmith.base import limits
from lutsmith.circuits.sources import to_module

U3 = ls.uint3
TABLE = [3, 1, 4, 1, 5, 9, 2, 6]


def doubled(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        result = function(*args, **kwargs)
        return 2 * result if result > 2 else result

    return wrapper


@doubled
def decorated(x: U3, offset=1, *, scale=3):
    return TABLE[x] * scale if x else offset


class Base:
    def __call__(self, x):
        return TABLE[x]


class Derived(Base):
    def __call__(self, x):
        return super().__call__(x) if x > 2 else self.fallback(x)

    @staticmethod
    def fallback(x):
        return -1 if x else -2


def recursive(x, depth=3):
    return x if depth == 0 or x < 2 else 1 + recursive(x // 2, depth - 1)


def test_kinds_of_callable():
    agrees(decorated)
    agrees(Derived(), U3)
    agrees(Derived().__call__, U3)
    agrees(functools.partial(recursive, depth=2), U3)
    agrees(lambda *xs: functools.reduce(lambda a, b: a if a > b else b, map(Base(), xs)), U3, U3)
    agrees(max, U3, U3)
    agrees(np.add, U3, U3)


def test_lambdas_that_share_a_line():
    for function in (lambda x: x + 1 if x else 0, lambda x: x - 1 if x else 0):
        agrees(function, U3)
    for function in (lambda x: max(min(x, 2), 3, 1), lambda x: max(min(x, 2, 3), 1)):
        agrees(function, U3)


def test_without_source():
    namespace = {"ls": ls, "np": np, "TABLE": TABLE}
    agrees(eval("lambda x: np.where(x > 2, ls.LookupTable(TABLE)[x], 0)", namespace), U3)
    refused("np.where", eval("lambda x: 1 if x else 0"), U3)
    refused("ls.LookupTable", eval("lambda x: TABLE[x]", namespace), U3)
    refused("ls.LookupTable", eval("lambda x: np.array(TABLE)[x]", namespace), U3)


def test_a_notebook_cell(monkeypatch):
    text, namespace = "def cell(x):\n    return 7 if x > 2 else x\n", {}
    entry = (len(text), None, text.splitlines(keepends=True), "<cell-1>")
    monkeypatch.setitem(linecache.cache, "<cell-1>", entry)
    exec(compile(text, "<cell-1>", "exec"), namespace)
    agrees(namespace["cell"], U3)


def test_an_edited_file_does_not_replace_the_running_function(tmp_path):
    file = tmp_path / "edited.py"
    file.write_text("def f(x):\n    return x + 1\n")
    function = runpy.run_path(str(file))["f"]
    file.write_text("def f(x):\n    return x - 100\n")
    agrees(function, U3)
    text = "def f(x):\n    for _ in range(3):\n        x += 1\n{}x *= 2\n    return x\n"
    file.write_text(text.format(" " * 4))
    function = runpy.run_path(str(file))["f"]
    file.write_text(text.format(" " * 8))
    agrees(function, U3)


def test_annotations_as_text(tmp_path):
    file = tmp_path / 'na\u00efve "name".py'
    file.write_text(
        "from __future__ import annotations\nimport lutsmith as ls\n"
        "def f(x: ls.uint3) -> ls.uint2:\n    return x if x < 5 else 0\n"
    )
    assert refused("from 0 to 4", runpy.run_path(str(file))["f"]).file == str(file)


def test_results_keep_their_structure():
    agrees(lambda x: {"a": [x, (True, -x)], 2: np.array([x, 1]), "c": 2**80}, U3)


def test_return_annotations():
    def declared(x: U3) -> tuple[ls.uint4[2], list[ls.boolean], ls.fixed(4, 2)]:
        return [x, x + 1], [x % 2], x

    def wrong_shape(x: U3) -> U3[2]:
        return x

    kinds = [result.kind for result in prepare(declared).functions[0].results]
    assert kinds == ["integer", "boolean", "fixed"]
    agrees(declared)
    refused("has the shape", wrong_shape)


def test_inputset_gives_each_argument_its_smallest_type():
    def function(a, b, c, d: ls.uint8):
        return a

    samples = [(3, [-5, 2], True, 1), (16, [0, 1], False, 2)]
    (traced,) = to_module(function, (), samples).functions
    assert str([type for _, type, _ in traced.arguments]) == "[uint5, int4[2], boolean, uint8]"
    (traced,) = to_module(lambda v: v, (), [[1, 2], [3, 4]]).functions
    assert traced.arguments[0][1] == ls.uint3[2]


@pytest.mark.parametrize(("inputset", "cause"), [([[]], "are empty"), ({0: [99]}, "its keys")])
def test_an_inputset_that_shows_no_values(inputset, cause):
    with pytest.raises(ls.Error, match=cause):
        to_module(lambda x: x, (), inputset)


def test_missing_types():
    refused("the argument y has no type", lambda x, y: x, U3)
    refused("2 types were given", lambda x: x, U3, U3)
    refused("not a type of Lutsmith's", lambda x: x, int)
    refused("returns None", lambda x: None, U3)
    refused("cannot compile", 5)


def test_a_promise_needs_finite_bounds():
    refused("must be finite", lambda x: ls.assume(x, 1, np.inf), U3)


def test_an_error_shows_its_line_and_pickles():
    def function(x):
        y = x + 1
        return id(y)

    error = pickle.loads(pickle.dumps(refused("use ==", function, U3)))
    assert (error.file, error.line) == (__file__, function.__code__.co_firstlineno + 2)
    assert error.source.strip() == "return id(y)"
    assert "use ==" in error.suggestion


def test_a_value_cannot_leave_its_trace():
    kept = []
    prepare(lambda x: kept.append(x) or x, U3)
    refused("outside the compilation", lambda x: x + kept[0], U3)


def test_limits(monkeypatch, tmp_path):
    file = tmp_path / "deep.py"
    file.write_text("def f(x):\n    return x" + " + x" * 190)
    agrees(runpy.run_path(str(file))["f"], U3)
    file.write_text("def f(x):\n    return x" + " + x" * 300)
    refused("nests more than", runpy.run_path(str(file))["f"], U3)
    monkeypatch.setattr(limits, "OPERATIONS", 100)
    refused("more than 100 operations", lambda x: sum(x * i for i in range(10**9)), U3)


def test_threads_trace_at_once():
    def check(scale):
        agrees(lambda x: sum(x * scale if x > i else i for i in range(40)), U3)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(check, range(4)))) == 4


@pytest.mark.parametrize("entry", [300, -(2**40), 2**70])
def test_large_tables_travel_in_binary(entry):
    table = [entry - i for i in range(256)]
    agrees(lambda x: table[x], ls.uint8)
    assert f", {entry - 100}, " not in prepare(lambda x: table[x], ls.uint8).text


def test_a_file_that_was_edited_since_its_import_is_named_as_the_cause(tmp_path):
    source = "def larger(a, b):\n    return a if a > b else b\n"
    (file := tmp_path / "edited.py").write_text(source)
    larger = runpy.run_path(str(file))["larger"]
    file.write_text("# A comment\n" + source)
    with pytest.raises(ls.CompileError, match="is not as its file has it"):
        ls.compile(larger, ls.uint16, ls.uint16)
