"""Nothing leaks from the held-out rows, and awkward tables get the right answer by default."""

import numpy as np
import pandas as pd
import pytest

from prestruct_core import (
    NetworkOptions,
    PrestructuredRegressor,
    Settings,
    UserError,
    complete,
    finish,
    new_project,
)

QUICK = NetworkOptions(units=3)


def completed(table, outputs=("y",), network=QUICK, **settings):
    return finish(complete(new_project(table, outputs, settings=Settings(**settings)).edit(network=network)))


def score(project, model="prestructured"):
    return [score for score in project.comparison.scores if score.model == model]


def wave(rows=160):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(-1, 1, (rows, 3)), columns=list("abc"))
    return table.assign(y=np.sin(3 * table.a) + table.b + 0.1 * rng.normal(size=rows))


def test_held_out_rows_change_nothing_that_is_learned():
    table = wave()
    spoiled = table.copy()
    spoiled.iloc[120:] = np.random.default_rng(1).normal(50, 9, (40, 4))
    first, second = (completed(t, network=NetworkOptions(), split="position") for t in (table, spoiled))
    assert first.analysis.encoding == second.analysis.encoding
    assert first.analysis.transmissions.equals(second.analysis.transmissions)
    assert first.suggestion == second.suggestion
    for name in ("dense", "prestructured"):
        assert (
            getattr(first.comparison, name).parameters == getattr(second.comparison, name).parameters
        ).all()


def test_the_estimator_and_the_project_give_the_same_network(monkeypatch):
    table = wave()
    project = completed(table, network=NetworkOptions(), seed=3)
    rows = table.iloc[project.analysis.train_rows]
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    model = PrestructuredRegressor(random_state=3).fit(rows[list("abc")], rows.y)
    assert (model.predict(table[list("abc")]) == project.comparison.prestructured.predict(table)["y"]).all()


def test_scores_are_in_the_users_units():
    project = completed(wave().assign(y=lambda t: 1000 * t.y))
    held = project.table.iloc[project.analysis.test_rows]
    errors = project.comparison.prestructured.predict(held)["y"] - held.y
    (ours,) = score(project)
    assert (ours.rmse, ours.mae) == pytest.approx(((errors**2).mean() ** 0.5, errors.abs().mean()), rel=1e-4)
    assert ours.r2 == pytest.approx(1 - (errors**2).mean() / held.y.var(ddof=0))
    assert ours.rmse < score(project, "boosted trees")[0].rmse < score(project, "linear")[0].rmse


def test_selection_among_random_bits_reports_chance():
    bits = pd.DataFrame(np.random.default_rng(0).integers(2, size=(40, 500))).add_prefix("b")
    project = completed(bits.assign(y=["a", "b"] * 20))
    assert not project.structure.relations
    assert score(project)[0].accuracy == pytest.approx(0.5, abs=0.15)


def test_many_states_do_not_look_informative():
    rng = np.random.default_rng(0)
    table = (
        pd.DataFrame(rng.choice(list("pqrs"), (100, 5))).add_prefix("x").assign(y=rng.choice(["h", "t"], 100))
    )
    assert not completed(table).structure.relations


def test_repeated_rows_do_not_leak():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 5)), columns=list("abcdy"))
    project = completed(pd.concat([noise, noise], ignore_index=True))
    assert not project.structure.relations
    assert min(score.relative_error for score in project.comparison.scores) > 0.95
    assert project.comparison.verdict.startswith("Neither")


def test_a_time_step_that_predicts_is_kept():
    project = completed(
        pd.DataFrame({"x": range(300), "y": np.cos(np.arange(300) / 40)}), network=NetworkOptions()
    )
    assert score(project)[0].r2 > 0.999


def test_outputs_of_unlike_size():
    x = np.linspace(0, 1, 100)
    project = completed(pd.DataFrame({"x": x, "y1": 1e5 + 1e4 * x, "y2": 0.001 * x}), ["y1", "y2"])
    assert [s.r2 > 0.999 for s in score(project)] == [True, True]


def test_a_constant_output_is_refused_alone_and_predicted_beside_another():
    table = wave().assign(flat=7.0)
    with pytest.raises(UserError, match="“flat” is constant"):
        completed(table, ["flat"])
    assert (completed(table, ["y", "flat"]).comparison.prestructured.predict(table)["flat"] == 7).all()


def test_a_number_and_a_class_together_with_gaps_in_both():
    table = wave(300).assign(side=lambda t: np.where(t.c > 0, "up", "down"))
    table.loc[:20, "y"], table.loc[15:40, "side"] = np.nan, None
    number, side = score(completed(table, ["y", "side"]))
    assert number.r2 > 0.95
    assert side.accuracy > 0.95


def test_one_outlier_does_not_flatten_a_column():
    x = pd.DataFrame({"x": [*range(1, 201), 1e9]})
    model = PrestructuredRegressor(random_state=0).fit(x, np.sin(np.minimum(x.x, 200) / 30))
    assert model.score(x[:200], np.sin(x.x[:200] / 30)) > 0.99


def test_weights_count_in_training():
    table = pd.DataFrame({"x": list("aabb"), "y": [0.0, 1, 0, 1], "n": [900, 100, 200, 800]})
    model = PrestructuredRegressor(weights="n", random_state=0).fit(table[["x", "n"]], table.y)
    assert model.predict(table[["x", "n"]]) == pytest.approx([0.1, 0.1, 0.8, 0.8], abs=0.02)


def test_an_edit_drops_exactly_the_results_that_it_makes_stale():
    project = completed(wave())

    def kept(**changes):
        edited = project.edit(**changes)
        return [getattr(edited, stage) is not None for stage in ("analysis", "suggestion", "comparison")]

    assert kept(name="other") == kept(chosen=project.structure) == [True, True, True]
    assert (
        kept(network=NetworkOptions())
        == kept(chosen=project.structure.without_link("a", "y"))
        == [True, True, False]
    )
    assert kept(settings=Settings(method="paper")) == [True, False, False]
    assert kept(settings=Settings(seed=1)) == kept(table=project.table.copy()) == [False, False, False]
