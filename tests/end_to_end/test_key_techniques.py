"""The strategies that are properties of the keys."""

import numpy as np
import pytest
from harness import assert_agrees, check, scrambled

import lutsmith as ls

TABLE = scrambled(8, 3)
PINNED_GADGET = {"small_keys": [{"rotation": {"base_log": 22, "levels": 1}}]}


def lookup(x: ls.uint3):
    return TABLE[x]


def small_key(circuit):
    (key,) = circuit.stats.parameters.small_keys
    return key


@pytest.mark.parametrize(
    ("field", "value", "strategy"),
    [
        ("switching", "seeded", "seeded-key-switch"),
        ("switching", "in_ring", "ring-key-switch"),
        ("rotating", "in_pairs", "unfolded"),
        ("rotating", "in_triples", "unfolded"),
        ("rotating", "in_quadruples", "unfolded"),
        ("rotating", "in_blocks_of_2", "block-key"),
        ("rotating", "in_blocks_of_3", "block-key"),
        ("rotating", "in_blocks_of_4", "block-key"),
        ("rotating", "in_compact_blocks_of_4", "block-key"),
        ("rotating", "by_automorphisms", "automorphism"),
    ],
)
def test_a_pinned_key_is_reported_as_its_strategy(field, value, strategy):
    pins = {"small_keys": [{field: value}]}
    circuit = check(lookup, ls.uint3, prefer="pbs", parameters=pins, threads=1)
    assert small_key(circuit)[field] == value and value in str(circuit.stats.parameters)
    assert circuit.stats.strategies[strategy] == 1
    assert_agrees(circuit.encrypt_run_decrypt, lookup, [[0], [7]])


@pytest.mark.parametrize(
    ("type_", "options", "is_compact"),
    [
        (ls.uint3, {}, True),
        (ls.uint3[64], {}, False),
        (ls.uint3, {"prefer": "extended-pbs"}, False),
        (ls.uint3, {"parameters": PINNED_GADGET}, False),
    ],
    ids=["lone", "batch", "extended", "pinned gadget"],
)
def test_a_key_is_compact_only_where_rotations_wait_for_it(type_, options, is_compact):
    options = {"prefer": "pbs", "composable": True, "threads": 1} | options
    key = small_key(ls.compile(lambda x: TABLE[x], type_, **options))
    assert key["rotating"] == ("in_compact_blocks_of_4" if is_compact else "in_blocks_of_4")


def test_forbidding_them_all_leaves_the_plain_key():
    names = ["block-key", "unfolded", "automorphism", "ring-key-switch", "seeded-key-switch"]
    circuit = ls.compile(lookup, prefer="pbs", forbid=names, threads=1)
    assert circuit.stats.strategies == {"pbs": 1}
    assert small_key(circuit).items() >= {"switching": "expanded", "rotating": "singly"}.items()


@pytest.mark.parametrize("threads", ["1", "2", "3"])
def test_one_unfolded_bootstrap_on_several_threads(threads, monkeypatch):
    monkeypatch.setenv("LUTSMITH_THREADS", threads)
    circuit = ls.compile(lookup, prefer=["pbs", "unfolded"])
    assert_agrees(circuit.encrypt_run_decrypt, lookup, [[0], [3], [7]])


@pytest.mark.parametrize(
    "names", [["unfolded", "automorphism"], ["ring-key-switch", "seeded-key-switch"]]
)
def test_two_ways_of_doing_one_thing(names):
    with pytest.raises(ls.CompileError, match=f"'{names[0]}' and '{names[1]}' are two ways"):
        ls.compile(lookup, prefer=names)


def test_a_block_cannot_prefer_a_key():
    def function(x):
        with ls.prefer("unfolded"):
            return TABLE[x]

    with pytest.raises(ls.CompileError, match="unfolded") as caught:
        ls.compile(function, ls.uint3)
    assert caught.value.file == __file__ and "to compile" in caught.value.suggestion


def test_a_program_without_rotations_has_no_use_for_them():
    with pytest.raises(ls.CompileError, match=r"applies nowhere.*needs a rotation"):
        ls.compile(np.sum, ls.uint3[2], prefer=["accumulate", "seeded-key-switch"])


def test_existing_keys_decide():
    first = ls.compile(lookup, prefer="seeded-key-switch", composable=True)
    with pytest.raises(ls.CompileError, match="made without 'ring-key-switch'"):
        ls.compile(lookup, prefer="ring-key-switch", compatible_with=first)
    with pytest.raises(ls.CompileError, match="made for 'seeded-key-switch'"):
        ls.compile(lookup, forbid="seeded-key-switch", compatible_with=first)
    second = ls.compile(lambda x: TABLE[7 - x], ls.uint3, compatible_with=first)
    assert "seeded-key-switch" in second.stats.strategies
    assert second.decrypt(second.run(first.run(first.encrypt(2)))) == TABLE[7 - TABLE[2]]


@pytest.mark.parametrize(
    ("key", "options", "message"),
    [
        ({"switching": "fast"}, {}, r"\[0\].switching must be one of expanded, seeded, in_ring"),
        ({"rotating": 2}, {}, r"\[0\].rotating must be one of singly, in_pairs"),
        ({"switching": "in_ring", "dimension": 901}, {}, "multiple of"),
        ({"rotating": "singly"}, {"prefer": "unfolded"}, "pinned.*unfolded|unfolded.*pinned"),
        ({"switching": "seeded"}, {"forbid": "seeded-key-switch"}, "pinned.*seeded|seeded.*pinned"),
    ],
)
def test_a_bad_pin_is_refused(key, options, message):
    with pytest.raises(ls.Error, match=message):
        ls.compile(lookup, parameters={"small_keys": [key]}, **{"prefer": "pbs", **options})
