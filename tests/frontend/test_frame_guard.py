"""Code that starts by itself under an encrypted condition, and the tools that also watch frames."""

import concurrent.futures
import cProfile
import gc
import profile
import pstats
import runpy
import sys
import threading
import time
import warnings

import numpy as np
import pytest
from oracle import agrees, case, refusal, refused

import lutsmith as ls
from lutsmith.circuits.sources import to_module

U3 = ls.uint3
# Python calls __str__ from here by itself. An f-string would call it by name.
TEXT_OF = "{}".format


class Log:
    def __init__(self):
        self.lines = 0

    def __str__(self):
        self.lines += 1
        return "log"


def logging(x):
    log = Log()
    if x > 3:
        _ = TEXT_OF(log)
    return log.lines


def traced_text(function=logging):
    return to_module(function, [U3], None).text


def test_refuses_a_hook_without_source():
    namespace = {}
    exec("class Opaque:\n    def __str__(self): return ''", namespace)
    opaque = namespace["Opaque"]()
    error = refused("__str__ .* without its source", lambda x: x and len(TEXT_OF(opaque)), U3)
    assert error.file == __file__


@refusal("assigns a nonlocal variable", U3)
def test_refuses_a_hook_that_assigns_a_variable(x):
    count = 0

    class Counted:
        def __hash__(self):
            nonlocal count
            count += 1
            return 0

    return x and len({Counted()}), count


@refusal("tests the type of an encrypted value", U3)
def test_refuses_a_hook_that_would_see_a_stand_in(x):
    class Picky:
        def __str__(self):
            return "int" if type(x) is int else ""

    return x and len(TEXT_OF(Picky()))


class Tagged:
    def __init__(self, value):
        self.value = value

    def __str__(self):
        return "int" if type(self.value) is int else ""

    def __eq__(self, other):
        return type(other) is type(self)

    def __hash__(self):
        return 0


@refusal("by itself, and it tests the type of an encrypted value", U3)
def test_refuses_such_a_hook_outside_any_condition(x):
    return x + len(TEXT_OF(Tagged(x)))


@case(U3)
def test_the_hook_of_an_f_string_sees_the_type_that_python_would(x):
    return x + len(f"{Tagged(x)}")


@case(U3)
def test_a_hook_may_test_other_types(x):
    return x + len(TEXT_OF(Tagged(3))) + len({Tagged(x), Tagged(x)})


def test_refuses_a_module_that_is_first_imported_under_a_condition(tmp_path, monkeypatch):
    (tmp_path / "imported_late.py").write_text("ONE = 1\n")
    monkeypatch.syspath_prepend(tmp_path)

    def function(x):
        if x > 3:
            import imported_late

            return imported_late.ONE
        return 0

    refused("Python runs <module>", function, U3)
    monkeypatch.setitem(sys.modules, "imported_late", type(sys)("imported_late"))
    vars(sys.modules["imported_late"]).update(runpy.run_path(tmp_path / "imported_late.py"))
    agrees(function, U3)


@pytest.mark.parametrize(
    ("get", "install"), [(sys.getprofile, sys.setprofile), (sys.gettrace, sys.settrace)]
)
def test_a_profile_or_trace_function_keeps_its_events(get, install):
    expected, calls, outer = traced_text(), [], get()

    def watch(frame, event, argument):
        calls.append((event, frame.f_code))

    install(watch)
    try:
        text, kept = traced_text(), get()
    finally:
        install(outer)
    assert (text, kept) == (expected, watch)
    assert ("call", Log.__str__.__code__) in calls


@pytest.mark.parametrize("profiler", [cProfile.Profile, profile.Profile])
def test_a_profiler_sees_the_whole_trace(profiler):
    expected, running = traced_text(), profiler()
    gc.disable()  # `profile` loses its place if a callback of the collector's starts with a frame.
    try:
        assert running.runcall(traced_text) == expected
    finally:
        gc.enable()
    assert {"__str__", "write_module"} <= {name for _, _, name in pstats.Stats(running).stats}


def test_a_refusal_takes_the_guard_away():
    before = sys.getprofile(), sys.gettrace(), list(gc.callbacks)
    refused("cannot be undone", lambda x: x and len(input()), U3)
    assert (sys.getprofile(), sys.gettrace(), gc.callbacks) == before
    if monitoring := getattr(sys, "monitoring", None):
        assert "lutsmith" not in map(monitoring.get_tool, range(6))


def test_threads_have_guards_of_their_own():
    """All are inside a branch at once, and none minds what the others run."""
    barrier = threading.Barrier(3, timeout=60)
    meet = ls.univariate(lambda n: barrier.wait() * 0)

    def function(x):
        log = Log()
        if x > 3:
            meet(0)
            _ = TEXT_OF(log)
            meet(0)
        return log.lines

    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        texts = set(pool.map(traced_text, [function] * 3))
    barrier = threading.Barrier(1)
    assert texts == {traced_text(function)}
    agrees(function, U3)


def test_other_objects_may_be_collected_under_a_condition():
    collected = []

    class Garbage:
        def __del__(self):
            collected.append(1)

    limit = gc.get_threshold()[0]

    def littering(phase, details):
        if phase == "stop":
            garbage = Garbage()
            garbage.itself = garbage

    gc.callbacks.append(littering)
    try:
        agrees(lambda x: len([[] for _ in range(5 * limit)]) if x > 3 else 0, U3)
    finally:
        gc.callbacks.remove(littering)
    assert collected


def test_a_tool_may_time_the_collector_under_a_condition():
    times, limit = [], gc.get_threshold()[0]

    def timing(phase, details):
        times.append(time.perf_counter())

    gc.callbacks.append(timing)
    try:
        agrees(lambda x: len([[] for _ in range(5 * limit)]) if x > 3 else 0, U3)
    finally:
        gc.callbacks.remove(timing)
    assert times


def test_a_warning_may_be_shown_under_a_condition():
    shown = []
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = lambda *details: shown.append(details)
        traced_text(lambda x: np.isinf(np.log(np.fromiter(iter([0]), float)))[0] if x else 0)
    assert shown
