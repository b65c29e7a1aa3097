"""The experiments on a project's own rows."""

from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from prestruct_core import NetworkOptions, Structure, UserError, finish, new_project, parallel
from prestruct_core.data.examples import TWO_SINES, Recipe, generate
from prestruct_core.experiments.setup import Setup
from prestruct_core.experiments.statistics import difference, final_values
from prestruct_core.experiments.summary import summarise
from prestruct_core.project.experimenting import bias_and_variance, run_experiment
from prestruct_core.project.responses import crosstalk, response, usual_sum
from prestruct_core.project.stages import analyse, compare

QUICK = Setup("error", runs=4, length=10_000)


def project_of(table, blocks, **changes):
    project = new_project(table, list(blocks))
    return finish(analyse(project.edit(chosen=Structure.from_blocks(project.inputs, blocks), **changes)))


@pytest.fixture(scope="module")
def sines():
    blocks, network = {"D": ["AB"], "E": ["BC"]}, NetworkOptions(units=4)
    return project_of(generate(TWO_SINES), blocks, recipe=TWO_SINES, network=network)


@pytest.fixture(scope="module")
def mixed():
    """A nominal input, gaps, and a class beside a number."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=240), "colour": rng.choice(["red", "blue", "grey"], 240)})
    table["idle"] = rng.normal(size=240)
    table["size"] = 50 + 10 * table.x + rng.normal(size=240)
    table["kind"] = np.where(table.colour == "red", "warm", "cool")
    table.loc[::17, "x"] = table.loc[3::19, "size"] = np.nan
    return project_of(table, {"size": [["x"]], "kind": [["colour"]]}, network=NetworkOptions(units=2))


def test_the_difference_is_students():
    first, second = np.random.default_rng(0).normal([[0.0], [1.0]], size=(2, 15))
    found, expected = difference(first, second), stats.ttest_ind(first, second)
    assert (found.p_value, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    assert found.effect_size == pytest.approx(expected.statistic * np.sqrt(2 / 15))


def test_results_depend_on_the_seed_and_not_on_the_cores_or_the_backend(sines, monkeypatch):
    def errors(project):
        return np.array(final_values(finish(run_experiment(project, QUICK))))

    usual = errors(sines)
    for cores in (1, 3):
        monkeypatch.setattr(parallel, "core_count", lambda cores=cores: cores)
        assert (errors(sines) == usual).all()
    with joblib.parallel_config("loky"):
        assert (errors(sines) == usual).all()
    assert (errors(finish(analyse(sines.edit(settings=replace(sines.settings, seed=1))))) != usual).all()


def test_runs_that_miss_or_diverge_are_counted(sines):
    result = finish(run_experiment(sines, Setup("time", 3, 3000, threshold=0.001, controls=False)))
    assert summarise(result).table.missed.tolist() == [3, 3]
    assert (np.array(final_values(result)) == result.checkpoints[-1]).all()
    result = finish(run_experiment(sines, QUICK))
    result.series[0].test[0, -3:] = np.nan
    summary = summarise(result)
    assert summary.table.diverged.tolist() == [1, 0, 0, 0]
    assert summary.values[0][0] == np.max(summary.values) >= result.guess
    assert "1 run diverged" in summary.verdict


def test_the_verdict_says_when_the_structure_loses(sines):
    wrong = sines.edit(chosen=Structure.from_blocks("ABC", {"D": ["AC"], "E": ["AC"]}))
    verdict = summarise(finish(run_experiment(wrong, replace(QUICK, length=50_000)))).verdict
    assert "higher than the dense one's" in verdict and "loses to" in verdict and "beats" not in verdict


@pytest.mark.parametrize("kind", ["time", "error", "overtraining", "sweep", "four_ways"])
def test_every_experiment_learns_from_a_mixed_table(mixed, kind):
    result = finish(run_experiment(mixed, Setup(kind, 3, 30_000 if kind in ("time", "error") else 100)))
    assert np.nanmax(result.series[0].test[:, -1]) < 0.6 * result.guess
    assert not summarise(result).table.diverged.any()
    assert kind != "time" or np.isfinite(result.series[0].reached).all()


@pytest.mark.parametrize(
    ("changes", "setup", "message"),
    [
        ({}, Setup("error", runs=1), "runs"),
        ({}, Setup("error", optimiser="newton"), "optimiser"),
        ({"chosen": None}, QUICK, "No structure"),
        ({"chosen": Structure.from_blocks("ABC", {"D": [], "E": []})}, QUICK, "no links"),
    ],
)
def test_what_cannot_run_says_why(sines, changes, setup, message):
    with pytest.raises(UserError, match=message):
        finish(run_experiment(sines.edit(**changes), setup))


@pytest.mark.parametrize("exact", [True, False])
def test_a_missing_input_is_bias_and_idle_inputs_are_variance(exact):
    # A, B and the noise each make a third of the output's variance.
    recipe = Recipe(("A = normal(0, 1)", "B = normal(0, 1)"), ("Y = A + B",), 600, noise=1.0, irrelevant=8)
    changes = {"recipe": recipe if exact else None, "network": NetworkOptions(units=2)}
    project = project_of(generate(recipe), {"Y": ["A", "B"]}, **changes)
    structures = [project.structure, project.structure.without_link("B", "Y")]
    structures.append(Structure.dense(project.inputs, project.outputs))
    true, cut, dense = finish(bias_and_variance(project, structures, 6)).table().itertuples()
    assert (true.bias + getattr(true, "noise", 0), hasattr(true, "noise")) == (
        pytest.approx(1 / 3, 0.2),
        exact,
    )
    assert cut.bias - true.bias == pytest.approx(1 / 3, abs=0.04 if exact else 0.12)
    assert dense.variance > 1.5 * true.variance


def test_response_and_crosstalk_of_the_papers_example(sines):
    comparison = finish(compare(sines)).comparison
    models = [comparison.dense, comparison.prestructured]
    assert usual_sum(sines, "D") == ("A", "B")
    found = response(sines, models, "D", ("A", "B"))
    assert found.ideal and found.line[1] == pytest.approx(np.sin(found.x))
    assert max(found.scatter) < 0.05
    assert not response(sines, models, "D", ("A",)).ideal
    dense, ours = finish(crosstalk(sines, models))
    assert ours.D.C == ours.E.A == 0 < min(dense.D.C, dense.E.A)
    # The RMS of cos(A + B) is 1/√2, as is the spread of D; that of A is π/√12.
    assert pytest.approx(np.pi / 12**0.5, abs=0.08) == ours.D.A


def test_the_response_of_a_class_to_a_nominal_input(mixed):
    model = finish(compare(mixed)).comparison.prestructured
    found = response(mixed, [model], "kind", ("colour",), "warm")
    assert dict(zip(found.labels, found.line[1], strict=True)) == {"blue": 0, "grey": 0, "red": 1}
    assert found.predicted[0] == pytest.approx(found.actual, abs=0.1)
