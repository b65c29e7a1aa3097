from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from prestruct_core import NetworkOptions, Settings, Structure, load_project, new_project, save_project
from prestruct_core.data.examples import TWO_SINES, generate
from prestruct_core.experiments import reproduce
from prestruct_core.experiments.setup import PAPER, Setup
from prestruct_gui.views.experiments.crosstalk import CrosstalkView
from prestruct_gui.views.experiments.page import ExperimentsPage
from prestruct_gui.views.experiments.reproduce import ReproduceDialog
from prestruct_gui.views.experiments.response import ResponseView

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def sines(session, settle):
    project = new_project(
        generate(replace(TWO_SINES, rows=400)), ["D", "E"], settings=Settings(method="paper")
    )
    network = NetworkOptions(units=4, epochs=30)
    session.open_project(project.edit(chosen=reproduce.STRUCTURE, recipe=TWO_SINES, network=network))
    settle(session)
    return session


@pytest.fixture
def show(qtbot, sines, settle):
    def show(view_class, tab=None):
        qtbot.addWidget(view := view_class(sines))
        view.resize(1280, 620)
        view.show()
        if tab:
            view.tabs.setCurrentWidget(view.views[tab])
            view = view.views[tab].content
        settle(sines)
        return view

    return show


@pytest.fixture
def run(qtbot, sines, settle):
    def run(view):
        qtbot.mouseClick(view.run_button, LEFT)
        settle(sines)

    return run


@pytest.mark.parametrize(
    ("kind", "length", "networks"),
    [
        ("time", 50_000, 4),
        ("error", 5000, 4),
        ("overtraining", 30, 2),
        ("sweep", 30, 7),
        ("four_ways", 30, 4),
    ],
)
def test_each_experiment_draws_every_run_of_every_network(show, run, kind, length, networks):
    view = show(ExperimentsPage, kind)
    view.form.show_setup(replace(PAPER[kind], runs=3, length=length))
    run(view)
    assert [len(dots.data) for dots in view.spread.dots] == [3] * networks
    assert len(view.curves.lines) == len(view.table.frame) == networks
    assert view.table.frame.p[1:].between(0, 1).all()
    assert view.caption.text().startswith("3 runs")
    assert getattr(view.session.project.experiments, kind).setup.length == length


def test_the_preset_is_the_papers_protocol(qtbot, show):
    view = show(ExperimentsPage, "time")
    view.form.show_setup(Setup("time", 3, 20_000, 2, "adam"))
    qtbot.mouseClick(view.form.preset, LEFT)
    assert view.form.setup == Setup("time", 41, 500_000, 4, "edbd", 0.05)


def test_a_result_is_saved_and_goes_with_its_structure(show, run, sines, settle, tmp_path):
    view = show(ExperimentsPage, "error")
    view.form.show_setup(Setup("error", 3, 5000, 4))
    run(view)
    save_project(sines.project, tmp_path / "runs.prestruct")
    saved, table = load_project(tmp_path / "runs.prestruct").experiments.error, view.table.frame
    assert np.mean(saved.series[0].test[:, -1]) == table.Mean[0]
    sines.edit("Choose", chosen=Structure.dense("ABC", "DE"))
    settle(sines)
    assert sines.project.experiments.error is None and not view.table.isVisible()
    sines.undo_stack.undo()
    settle(sines)
    assert view.table.isVisible() and view.table.frame.equals(table)


@pytest.mark.parametrize("change_data", [False, True])
def test_stopping_keeps_the_runs_so_far_unless_the_data_changed(qtbot, show, sines, settle, change_data):
    view = show(ExperimentsPage, "error")
    view.form.show_setup(Setup("error", 1000, 100_000, 4))
    qtbot.mouseClick(view.run_button, LEFT)
    qtbot.waitUntil(view.table.isVisible, timeout=60_000)
    if change_data:
        sines.edit("Reseed", settings=replace(sines.project.settings, seed=1))
    else:
        qtbot.mouseClick(view.run_button, LEFT)
    settle(sines)
    qtbot.wait(10)
    kept = sines.project.experiments.error
    assert kept is None if change_data else 0 < kept.done < 1000
    assert view.run_button.text() == "Run"


def test_bias_and_variance_of_the_ticked_structures(show, run):
    view = show(ExperimentsPage, "bias_variance")
    view.runs.set_value(3)
    run(view)
    table = view.table.frame.set_index("Structure")
    assert table.index.tolist() == ["Chosen", "Dense", "No interactions"]
    assert table["Bias²"]["No interactions"] > 10 > table.Total["Chosen"]
    assert "“No interactions” loses mostly by bias" in view.verdict.text()


def test_response_and_crosstalk_follow_training(show, sines, settle):
    response, crosstalk = show(ResponseView), show(CrosstalkView)
    sines.train()
    settle(sines)
    assert response.against.value == ("A", "B") and "ideal" in response.caption.text()
    response.plot_against(("C",))
    settle(sines)
    assert response.against.value == ("C",) and "ideal" not in response.caption.text()
    ours, dense = (crosstalk.tables[role].frame.set_index("Input") for role in ("prestructured", "dense"))
    assert ours.D.C == 0 < dense.D.C


def test_the_claims_fill_in_and_closing_stops_the_work(qtbot, session):
    dialog = ReproduceDialog(session)
    dialog.open()
    qtbot.waitUntil(lambda: len(dialog.table.frame) > 0, timeout=180_000)
    claims, job = dialog.table.frame.set_index("Printed"), dialog.runner.job
    assert claims.loc["12", ["Measured", "Holds"]].tolist() == ["13", "✗ no"]
    dialog.reject()
    assert job.cancelled
