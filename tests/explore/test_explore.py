import json

import numpy as np
import pytest

import lutsmith as ls

BYTES = np.random.default_rng(0).integers(256, size=256)


def substitute(x: ls.uint8):
    return BYTES[x]


def square(x: ls.uint3):
    return x * x % 8


@pytest.fixture(scope="module")
def plans():
    return ls.explore(substitute)


def test_a_table_has_many_strategies_in_order_of_time(plans):
    names = {name for plan in plans for name in plan.stats.strategies}
    assert names >= {"wopbs", "tree", "extended-pbs", "fdfb-chain", "fdfb-pubmux", "fdfb-tensor"}
    assert names >= {"ggsw-bootstrap", "unfolded-mvb", "unfolded", "automorphism"}
    assert names >= {"ring-key-switch", "seeded-key-switch", "classic-circuit-bootstrap"}
    times = [plan.stats.wall_seconds for plan in plans]
    assert times == sorted(times)
    assert all(a.stats != b.stats for i, a in enumerate(plans) for b in plans[:i])


@pytest.mark.parametrize(
    ("function", "names"),
    [
        (lambda a, b: a * b, {"tensor-product", "tbsr"}),
        (lambda a, b: BYTES[a ^ b] % 2, {"hybrid-lut"}),
        (lambda a, b: BYTES[(a + b) % 4], {"bit-slice", "many-lut-blocks"}),
    ],
)
def test_the_techniques_for_other_operations_are_shown(function, names, monkeypatch):
    plans = ls.explore(function, ls.uint2, ls.uint2)
    assert names <= {name for plan in plans for name in plan.stats.strategies}
    monkeypatch.setattr("lutsmith.circuits.pictures.pages.plan_sections", lambda _: [])
    page = plans.to_html()
    assert all(f"{name} x" in text for name in names for text in (str(plans), page))


def test_each_candidate_is_what_its_options_compile_to(plans):
    for plan in plans:
        circuit = plan.compile()
        assert circuit.stats == plan.stats
        assert [circuit.simulate(x) for x in (0, 77, 255)] == BYTES[[0, 77, 255]].tolist()
    assert ls.compile(substitute, **plans[-1].options).stats == plans[-1].stats


def test_the_front_holds_the_extremes_and_nothing_that_is_beaten(plans):
    def costs(plan):
        return np.array(
            [plan.stats.wall_seconds, plan.stats.key_bytes, plan.stats.input_bytes // 1000]
        )

    assert plans[0].pareto
    assert min(plans, key=lambda plan: (plan.stats.key_bytes, plan.stats.wall_seconds)).pareto
    beaten = [a for a in plans if any((costs(b) * [2, 2, 1] <= costs(a)).all() for b in plans)]
    assert beaten and not any(plan.pareto for plan in beaten)


def test_a_strategy_that_does_not_apply_has_its_reason(plans):
    reasons = {refusal.options["prefer"]: refusal.reason for refusal in plans.refusals}
    assert "division" in reasons["long-division"]
    used = {name for plan in plans for name in plan.stats.strategies}
    assert used | reasons.keys() == set(ls.strategies())
    assert reasons["long-division"] in str(plans)


def test_options_hold_for_every_candidate():
    plans = ls.explore(square, forbid="wopbs", p_fail=2**-200)
    assert len(plans) > 1
    for plan in plans:
        assert "wopbs" not in plan.stats.strategies and plan.stats.log2_p_fail <= -200


def test_json_is_strict_and_has_every_figure(plans):
    found = json.loads(plans.to_json(), parse_constant=pytest.fail)["candidates"]
    assert [entry["stats"]["key_bytes"] for entry in found] == [p.stats.key_bytes for p in plans]
    assert found[0]["stats"]["parameters"] == plans[0].stats.parameters.as_dict()
    constant = ls.explore(lambda x: 3, ls.uint2).to_json()
    assert json.loads(constant)["candidates"][0]["stats"]["log2_p_fail"] is None


def test_a_sweep_gives_the_best_plan_of_each_point():
    plans = ls.explore(square, sweep={"p_fail": [2**-20, 2**-128], "threads": [1, 4]}, prefer="pbs")
    by_point = {tuple(plan.options.values()): plan.stats for plan in plans}
    assert len(by_point) == 4
    assert by_point[2**-20, 1].seconds < by_point[2**-128, 1].seconds
    assert by_point[2**-20, 4] == ls.compile(square, p_fail=2**-20, threads=4, prefer="pbs").stats


def test_a_sweep_of_width_keeps_signs_shapes_and_other_arguments():
    def pick(v, flag, bias):
        return np.where(flag, v, bias)

    types = ls.int2[2], ls.boolean, ls.clear(ls.uint2)
    (plan,) = ls.explore(pick, *types, sweep={"width": [5]})
    assert "pick(v: int5[2], flag: boolean, bias: clear(uint2))" in str(plan.compile())
    assert plan.compile().simulate([-16, 15], True, 3).tolist() == [-16, 15]


def test_a_point_without_a_plan_is_listed():
    def same(x: ls.uint4) -> ls.uint4:
        return x

    plans = ls.explore(same, sweep={"width": [3, 9]})
    assert [plan.options for plan in plans] == [{"width": 3}]
    assert "511" in plans.refusals[0].reason
    with pytest.raises(ls.CompileError, match=r"no point.*bytes of evaluation keys"):
        ls.explore(square, sweep={"max_key_bytes": [1000]}, prefer="pbs")


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"depth": [1]}, "cannot sweep 'depth'"),
        ({"threads": 4}, "a list of positive numbers"),
        ({"threads": []}, "a list of positive numbers"),
        ({"width": [300]}, "from 1 to 256"),
        ({"threads": range(1, 10**12)}, "at most 1000 points"),
        (["threads"], "must be a dict"),
    ],
)
def test_a_bad_sweep_is_refused(sweep, message):
    with pytest.raises(ls.ArgumentError, match=message):
        ls.explore(square, sweep=sweep)


def test_measuring_runs_every_function_on_the_threads_in_use(monkeypatch):
    monkeypatch.setenv("LUTSMITH_THREADS", "1")
    functions = {"add": lambda a, b: a + b, "scale": lambda a, b: a * b}
    types = ls.fixed(2, 1)[2], ls.clear(ls.integer(1, 3))
    plans = ls.explore(functions, *types, sweep={"p_fail": [2**-40]}, measure=True, sanitize=False)
    assert plans[0].measured_seconds > 0
    assert plans.threads == 1 and "measured" in str(plans)
