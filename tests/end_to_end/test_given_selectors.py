"""A hand-written tfhe module whose arguments are selectors, from the search to decryption."""

import json
import subprocess
from pathlib import Path

import pytest

import lutsmith as ls
from lutsmith import _runtime

COMPILER = Path(_runtime.__file__).with_name("bin") / "lutsmith-opt"
DIRECT, LIFTED, PACKED = 0, 1, 2
BITS = 8
TABLE = [(i * i + 7 * i + 3) % 251 for i in range(2**BITS)]
INDICES = [0, 1, 128, 77, 255]


def lookup_module(kinds: list[int]) -> str:
    """Each bit of the index rotates the table, or leaves it."""
    slots, lanes = len(TABLE), len(INDICES)
    cmuxes = [0, -1, 0, 0, 0, slots, -1, 0, 2 * slots - 1, 0, slots]
    for bit in range(1, BITS):
        cmuxes += [bit, bit - 1, 0, 0, 0, 0, bit - 1, 2 * slots - 2**bit, 0, 0, 0]
    ggsw, lwe = f"!tfhe.ggsw<{lanes}>", f"!tfhe.lwe<{lanes}>"

    def each(template: str) -> str:
        return ", ".join(template.format(bit=bit, kind=kind) for bit, kind in enumerate(kinds))

    def port(limbs: str) -> str:
        user = f'{{fhe.name = "x", fhe.shape = array<i64: {lanes}>}}'
        return f'[#tfhe.port<user = {user}, low = "0", high = "255", limbs = [{limbs}]>]'

    return f"""
    tfhe.ring_key
    func.func @lookup({each("%s{bit}: " + ggsw)}) -> {lwe} attributes {{
        fhe.structure = "0",
        tfhe.arguments = {port(each("#tfhe.limb<shift = {bit}, width = 1, precision = {kind}>"))},
        tfhe.results = {port("#tfhe.limb<shift = 0, width = 0, precision = 8>")}}} {{
      %0 = tfhe.network({each("%s{bit}")}) {{
          views = [{each("array<i32>")}], slots = {slots} : i32, precision = 8 : i32,
          values = array<i16: {str(TABLE)[1:-1]}>, cmuxes = array<i32: {str(cmuxes)[1:-1]}>,
          readouts = array<i32: {BITS - 1}, 0, 0, 0, 0, 0>}} : ({each(ggsw)}) -> {lwe}
      return %0 : {lwe}
    }}
    """


@pytest.mark.parametrize(
    ("kinds", "budget"),
    [
        ([DIRECT] * BITS, 2**21),
        ([LIFTED] * BITS, 4000),
        ([PACKED] * BITS, 2**16),
        ([PACKED] * BITS, 2**20),
        ([DIRECT, LIFTED] * (BITS // 2), 2**22),
    ],
)
def test_a_lookup_needs_no_rotation(kinds: list[int], budget: int, tmp_path: Path) -> None:
    file = tmp_path / "lookup"
    passes = ["--schedule", "--select-parameters", "--check-noise", "--emit-program"]
    options = json.dumps({"max_input_bytes": budget, "output": str(file)})
    command = [str(COMPILER), *passes, f"--options={options}"]
    subprocess.run(command, input=lookup_module(kinds), text=True, check=True)
    program = _runtime.Program.deserialize(file.read_bytes())
    report = json.loads(program.report)["functions"]["lookup"]
    assert report["blind_rotations"] == 0
    assert report["direct_selectors"] == kinds.count(DIRECT) * len(INDICES)
    assert report["lifted_selectors"] == kinds.count(LIFTED) * len(INDICES)
    assert report["packed_selectors"] == kinds.count(PACKED) * len(INDICES)

    secret = _runtime.SecretKey.generate(program.client.parameters)
    keys = secret.make_evaluation_keys()
    assert (len(keys.serialize()) < 1024) == (set(kinds) == {DIRECT})
    sent = program.client.encrypt(secret, 0, 0, INDICES).serialize()
    assert len(sent) == program.client.input_bytes(0) <= budget

    expected = [TABLE[index] for index in INDICES]
    [result] = program.run(0, [_runtime.Value.deserialize(sent)], keys)
    assert list(secret.decrypt(result)) == expected
    assert list(program.simulate(0, [INDICES], noise=True)[0]) == expected


def test_parameters_for_packed_selectors_can_be_pinned_under_any_budget() -> None:
    types = ls.uint16, ls.uint16
    packed = ls.compile(lambda a, b: max(a, b), *types, max_input_bytes=2**18).stats.parameters
    assert packed.selectors["packed"] > 1
    pinned = ls.compile(lambda a, b: max(a, b), *types, parameters=packed)
    assert pinned.stats.parameters == packed
    assert pinned.encrypt_run_decrypt(40_000, 39_999) == 40_000
