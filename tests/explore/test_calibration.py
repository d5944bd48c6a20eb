import numpy as np
import pytest

import lutsmith as ls
from lutsmith.exploration import fitting, probes

BYTES = np.random.default_rng(0).integers(256, size=256)


def substitute(x: ls.uint8[4]):
    return BYTES[x]


def primitives(circuit):
    (plan,) = circuit._plans().values()
    return plan["primitives"]


def test_the_probes_tell_the_primitives_apart():
    circuits = probes._probes()
    keys = [key for circuit in circuits for key in circuit.stats.parameters.small_keys]
    assert {key["rotating"] for key in keys} == {"in_blocks_of_4", "in_compact_blocks_of_4"}
    assert not any("classic-circuit-bootstrap" in circuit.stats.strategies for circuit in circuits)
    predicted = list(map(primitives, circuits))
    true = dict(zip(predicted[0], [2.5, 1.2, 1.6, 1.1, 2, 0.9, 3], strict=True))
    measured = [sum(true[name] * seconds for name, seconds in row.items()) for row in predicted]
    assert fitting.fit(predicted, measured) == pytest.approx(true, rel=0.25)


def test_factors_scale_their_own_primitives():
    options = {"prefer": "wopbs", "composable": True}
    plain = ls.compile(substitute, **options)
    assert sum(primitives(plain).values()) == pytest.approx(plain.stats.seconds)
    options["parameters"] = plain.stats.parameters
    slow = ls.compile(substitute, calibration=ls.Calibration({"cmux": 2}), **options)
    expected = primitives(plain) | {"cmux": 2 * primitives(plain)["cmux"]}
    assert primitives(slow) == pytest.approx(expected)
    crowded = ls.compile(substitute, calibration=ls.Calibration({}, 1), **options).stats
    assert crowded.wall_seconds == pytest.approx(crowded.seconds, rel=0.05)


def test_a_calibration_changes_the_plan(tmp_path):
    def uses_cmuxes(**factors):
        ls.Calibration(factors).save(path := tmp_path / "machine.json")
        return ls.compile(substitute, composable=True, calibration=path).stats.cmuxes > 0

    assert uses_cmuxes(cmux=0.01) and not uses_cmuxes(cmux=1000)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON"),
        ("[1]", "not a calibration"),
        ('{"factors": {"cmux": 0}}', "cmux needs a factor"),
        ('{"factors": {"cmux": NaN}}', "cmux needs a factor"),
        ('{"factors": {"a b=c": 1}}', "not the name of a primitive"),
        ('{"factors": {"fft": 1}}', "no primitive 'fft'"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (path := tmp_path / "machine.json").write_text(text, encoding="utf-8-sig")
    with pytest.raises(ls.Error, match=message):
        ls.compile(substitute, calibration=path)
