"""Explanations, plans and calibrations."""

import html
import itertools
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cyclecast
from cyclecast import Models, estimators

KNOWN = {"chip": "SMALL", "elements": 100_000}
FREE = {"tile": range(64, 9000, 64), "width": ["Byte", "Word"]}


def test_an_explanation(kernels: Models) -> None:
    explanation = kernels.scale.explain(rows=12, vectors=10)
    assert (explanation.total, explanation.unit) == (186, "cycles")
    assert "multiply" in repr(explanation)
    assert html.escape(explanation.html()) in explanation._repr_html_()
    frame = pd.DataFrame(explanation.columns()).set_index("name")
    assert (frame.own.sum(), frame.own["multiply"]) == (186, 140)

    formula = kernels.scale.formula(rows=12)
    assert eval(formula, {"vectors": 10}) == 186
    partial = kernels.scale.explain(rows=12)
    assert (partial.total, partial.formula, partial.columns()) == (None, formula, {})


def test_plans_are_the_best_of_all_candidates(kernels: Models) -> None:
    costs = {
        point: [kernels.stream.checked(**KNOWN, tile=point[0], width=point[1]), size]
        for point in itertools.product(*FREE.values())
        if (size := kernels.buffers(*point)) <= 2000
    }
    ranked = sorted(costs.values())
    problem = {"then": [kernels.buffers], "limit": {kernels.buffers: 2000}, "set": KNOWN}

    best = cyclecast.plan(kernels.stream, **problem, vary=FREE)
    assert best.cost == ranked[0] == costs[best["tile"], best["width"]]
    assert best.optimal
    assert kernels.stream(**KNOWN, **best) == best.cost[0]
    assert repr(best).startswith(f"<Plan tile={best['tile']} width=Byte: stream {best.cost[0]}")

    top = cyclecast.plan(kernels.stream, **problem, vary=FREE, top=5)
    assert [plan.cost for plan in top] == ranked[:5]
    assert list(pd.DataFrame(top.columns())) == ["tile", "width", "stream", "buffers"]
    assert top[1].data.cost == ranked[1]
    assert str(pickle.loads(pickle.dumps(top))) == str(top)

    front = cyclecast.plan(kernels.stream, **problem, vary=FREE, pareto=True)
    unbeaten = [it for at, it in enumerate(ranked) if all(it[1] < b for _, b in ranked[:at])]
    assert [plan.cost for plan in front] == unbeaten

    pinned = cyclecast.plan(kernels.stream, **problem, vary=FREE, pin={"width": "Word"})
    assert pinned.cost == min(cost for point, cost in costs.items() if point[1] == "Word")


def test_domains(kernels: Models) -> None:
    assert cyclecast.divisors(12) == [1, 2, 3, 4, 6, 12]
    assert cyclecast.splits(10) == [1, 2, 3, 4, 5, 10]
    for vectors in [range(9, 2, -3), np.array([6, 3]), "3..=9", {3, 4}]:
        assert cyclecast.plan(kernels.scale, rows=6, vary={"vectors": vectors})["vectors"] == 3
    for vectors in [range(-1, 3), [2**32], [], [1.5]]:
        with pytest.raises((ValueError, TypeError), match="`vectors`"):
            cyclecast.plan(kernels.scale, rows=6, vary={"vectors": vectors})


def test_a_field_is_found_by_the_path_that_it_was_varied_by(kernels: Models) -> None:
    known = {"chip": "SMALL", "elements": 4096, "tile": 256, "width": "Word"}
    plan = cyclecast.plan(kernels.stream, set=known, vary={"chip.cores": range(1, 5)})
    assert plan["chip.cores"] == plan["cores"] == 4
    assert "other.cores" not in plan


def test_a_built_in_problem() -> None:
    assert cyclecast.plan("matmul", m=512, k=768, n=3072, max_serial=4).cost == [39_492, 95_488]
    layer = {"batch": 4, "channels": 16, "input": (28, 28), "kernel": 3, "stride": 2}
    targets = ["mk2", estimators.MK2, "mk1"]
    costs = [cyclecast.plan("pooling", set=layer, target=target).cost for target in targets]
    assert costs[0] == costs[1]
    with pytest.raises(ValueError, match="`matmull` is not one of"):
        cyclecast.plan("matmull")


def test_nothing_fits(kernels: Models) -> None:
    with pytest.raises(cyclecast.NoPlanError, match="`buffers` is limited to 100"):
        cyclecast.plan(kernels.stream, limit={kernels.buffers: 100}, set=KNOWN, vary=FREE)


def test_a_budget_gives_a_plan_with_its_gap(models: Models) -> None:
    plan = cyclecast.plan(models.scrambled, trips=9, vary={"seed": "all"}, budget=0.3)
    assert not plan.optimal
    assert 0 < plan.gaps[0] <= plan.cost[0] == models.scrambled(plan["seed"], 9)


def test_calibration_takes_rows_in_any_form(kernels: Models, tmp_path: Path) -> None:
    rows, vectors = np.random.default_rng(1).integers(1, 200, (2, 40))
    columns = {"rows": rows, "vectors": vectors, "cycles": 30 + -(-rows // 6) * (9 + 8 * vectors)}
    frame = pd.DataFrame(columns)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for form in [
        columns,
        frame,
        frame.astype(float),
        frame.to_dict("records"),
        tmp_path / "rows.csv",
    ]:
        calibration = cyclecast.calibrate(kernels.scale, form)
        assert calibration.success
        assert calibration.columns()["new"] == [30, 9, 8]
    assert '+    cost!(30, "entry");' in calibration.diff
    assert "--- a/samples/python/kernel.rs" in calibration.diff
    assert calibration.predict(rows=12, vectors=10) == 208
    assert pickle.loads(pickle.dumps(calibration)).after == calibration.after
    assert cyclecast.calibrate(kernels.scale, frame, fix={"entry": 31}).costs[0].new == 31

    with pytest.raises(ValueError, match=r"rows:1: at the key `rows`, .*-\d+"):
        cyclecast.calibrate(kernels.scale, columns | {"rows": -rows})
    with pytest.raises(ValueError, match="one value for each row"):
        cyclecast.calibrate(kernels.scale, columns | {"rows": rows[1:]})
    with pytest.raises(FileNotFoundError):
        cyclecast.calibrate(kernels.scale, "absent.csv")


def test_calibration_fits_parameters(models: Models) -> None:
    sizes = np.arange(1, 40) ** 3
    rows = {"bytes": sizes, "ns": 650 + sizes / 12.8}
    calibration = cyclecast.calibrate(models.transfer, rows, fit=["latency", "rate"], rate=16)
    assert calibration.parameters == pytest.approx({"latency": 650, "rate": 12.8})
