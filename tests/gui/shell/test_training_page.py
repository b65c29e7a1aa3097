from dataclasses import replace

import numpy as np
import pytest

from prestruct_core.discovery.suggestion import Finer, Move, Suggestion
from prestruct_core.structure.structure import Structure
from prestruct_gui.models import history as history_module
from prestruct_gui.models.history import History


@pytest.fixture
def page(opened, settle):
    opened.show_page("training")
    settle(opened.session)
    return opened.pages.page("training")


@pytest.fixture
def trained(page, settle):
    page.transport.play.click()
    settle(page.session)
    return page


def shown_model(page):
    return page.networks["prestructured"].diagram.model


def test_errors_are_in_the_users_units_beside_both_baselines(trained):
    project = trained.session.project
    held_out = project.table.iloc[project.analysis.test_rows]
    misses = project.comparison.prestructured.predict(held_out)["y"] - held_out["y"]
    scores = trained.scores.table.frame.set_index("Model")
    assert set(scores.index) == {"Prestructured", "Dense", "Linear", "Boosted trees"}
    assert scores.loc["Prestructured", "RMSE"] == pytest.approx(np.sqrt(np.mean(misses**2)), rel=1e-4)
    np.testing.assert_allclose(trained.agreement.scatters["dense"].points.getData()[0], held_out["y"])
    assert trained.verdict.text() == project.comparison.verdict


def test_a_class_gets_a_confusion_matrix(trained, settle):
    trained.output.setCurrentText("kind")
    trained.output.activated.emit(1)
    settle(trained.session)
    project, matrix = trained.session.project, trained.agreement.matrices["prestructured"]
    actual = project.table["kind"].iloc[project.analysis.test_rows]
    assert matrix.isVisible()
    assert matrix.counts.sum(axis=1).to_dict() == actual.value_counts().to_dict()
    accuracy = trained.scores.table.frame.set_index("Model").loc["Prestructured", "Accuracy"]
    assert np.trace(matrix.counts) / len(actual) == pytest.approx(accuracy)


def test_stepping_and_scrubbing_do_not_change_the_result(trained, qtbot, settle):
    session, transport = trained.session, trained.transport
    straight = session.project.comparison.prestructured.parameters
    transport.reset.click()
    assert session.project.comparison is None and not session.history.frames
    for count in (1, 2, 3):
        transport.step.click()
        qtbot.waitUntil(lambda count=count: len(session.history.frames) == count)
    transport.slider.setValue(0)
    first = session.history.frames[0]
    assert shown_model(trained) is first.prestructured and trained.scores.title.text() == "Errors at epoch 0"
    assert trained.scores.table.frame["Held out"][1] == pytest.approx(100 * first.dense_point.test_error)
    transport.play.click()
    settle(session)
    np.testing.assert_array_equal(session.project.comparison.prestructured.parameters, straight)
    assert shown_model(trained) is session.project.comparison.prestructured


def test_an_edit_clears_the_results_and_undo_restores_them(trained):
    session, before = trained.session, trained.session.project.comparison
    session.edit("Set seed", settings=replace(session.project.settings, seed=1))
    assert trained.verdict.text() != before.verdict
    assert shown_model(trained) is None and not trained.scores.table.isVisible()
    session.undo_stack.undo()
    assert session.project.comparison is before and trained.verdict.text() == before.verdict
    assert not session.stage


def test_a_reopened_project_trains_again_to_the_same_networks(trained, settle):
    session, before = trained.session, trained.session.project
    session.open_project(before)
    assert trained.transport.play.text() == "Train again"
    trained.transport.play.click()
    settle(session)
    assert len(session.history.frames) > 1
    np.testing.assert_array_equal(
        session.project.comparison.dense.parameters, before.comparison.dense.parameters
    )


def test_a_dense_suggestion_leads_on_to_the_simpler_structure(page, settle):
    session, project = page.session, page.session.project
    path = (Move(Structure.dense(project.inputs, project.outputs), ""),)
    session.edit("Suggest", suggestion=Suggestion(path, finer=Finer(project.structure, 0.1)))
    session.train()
    settle(session)
    assert page.simpler.isVisible()
    page.simpler.click()
    settle(session)
    assert session.project.comparison.prestructured.structure == project.structure
    assert not page.simpler.isVisible()


def test_potts_shows_its_information_and_samples(trained, settle):
    session = trained.session
    session.edit("Potts", network=replace(session.project.network, activation="potts", penalty=0.01))
    settle(session)
    bits = trained.information.content.lines["dense", "information_bits"].getData()[1]
    assert trained.information.isVisible() and 0 < bits[-1] <= np.log2(
        sum(shown_model(trained).layout.widths)
    )
    trained.tabs.setCurrentWidget(trained.agreement)
    settle(session)
    points = trained.agreement.scatters["dense"].points
    means = points.getData()[1]
    trained.agreement.sampling.setCurrentIndex(1)
    trained.agreement.sampling.activated.emit(1)
    settle(session)
    units = session.project.comparison.dense.layout.widths[1]
    assert len(np.unique(points.getData()[1].round(5))) <= units < len(np.unique(means))


def test_a_long_history_is_thinned_but_keeps_its_ends_and_its_curve(trained, monkeypatch):
    monkeypatch.setattr(history_module, "MAX_FRAMES", 16)
    frame, history = trained.session.history.frames[0], History()
    for epoch in range(1000):
        history.add(replace(frame, dense_point=replace(frame.dense_point, epoch=epoch)))
    epochs = [each.dense_point.epoch for each in history.frames]
    assert 8 <= len(epochs) <= 16 and (epochs[0], epochs[-1]) == (0, 999)
    assert np.diff(epochs).max() <= 128 and len(history.dense_curve) == 1000
