"""Random edits, runs, cancels, undos and closes: no fault, and nothing stale shown as current."""

import random
from dataclasses import replace

import numpy as np
import pytest

from prestruct_core.network.options import NetworkOptions
from prestruct_core.project.stages import complete
from prestruct_core.steps import finish
from prestruct_core.structure.structure import Structure
from prestruct_gui.views.frame.pages import PAGES

QUICK = NetworkOptions(layers=1, units=2, epochs=5)


def moves(window, rng, start):
    session = window.session
    project = session.project

    def change_role():
        columns, i = list(project.columns), rng.randrange(len(project.columns))
        columns[i] = replace(columns[i], role=rng.choice(["input", "input", "output", "ignored"]))
        session.edit("Role", columns=tuple(columns))

    def choose():
        links = [(i, o) for i in project.inputs for o in project.outputs if rng.random() < 0.5]
        if project.inputs and project.outputs:
            session.edit("Choose", chosen=Structure.from_links(project.inputs, project.outputs, links))

    def scrub():
        window.show_page("training")
        slider = window.pages.page("training").transport.slider
        slider.setValue(rng.randint(0, slider.maximum()))

    def close_and_reopen():
        session.open_project(None)
        session.open_project(start)

    return [
        change_role,
        choose,
        scrub,
        close_and_reopen,
        lambda: session.edit("Seed", settings=replace(project.settings, seed=rng.randrange(3))),
        lambda: session.edit("Bins", settings=replace(project.settings, bins=rng.randint(2, 6))),
        lambda: session.edit("Units", network=replace(QUICK, units=rng.randint(1, 3))),
        lambda: window.press("training", rng.choice(["play", "step", "reset"])),
        *[lambda: window.show_page(rng.choice(list(PAGES)))] * 2,
        *[session.train, session.undo_stack.undo] * 2,
        session.undo_stack.redo,
        session.cancel_all,
    ]


def check_nothing_stale(window):
    session = window.session
    project = session.project
    if project.structure:
        assert (project.structure.inputs, project.structure.outputs) == (project.inputs, project.outputs)
    if project.analysis:
        assert set(project.analysis.transmissions["output"]) == set(project.outputs)
    for trained in filter(None, (project.comparison, *session.history.frames[-1:])):
        assert trained.prestructured.structure == project.structure
        assert trained.prestructured.layout.blocks[:1] == () or (
            trained.prestructured.layout.blocks[0].units == (project.network.units,)
        )
    if not project.structure:
        assert not window.top_bar.weights.text()[:1].isdigit()
    if window.pages.name == "training" and project.outputs:
        page = window.pages.page("training")
        shown = page.networks["prestructured"].diagram.model
        assert shown is None or shown.structure == project.structure
        assert project.comparison or not (page.scores.table.isVisible() and "RMSE" in page.scores.table.frame)


@pytest.mark.parametrize("seed", range(2))
def test_a_random_walk(opened, qtbot, settle, seed):
    session, rng = opened.session, random.Random(seed)
    start = session.project.edit(network=QUICK)
    session.open_project(start)
    for _ in range(40):
        rng.choice(moves(opened, rng, start))()
        check_nothing_stale(opened)
        qtbot.wait(rng.choice([0, 1, 10, 60]))
        check_nothing_stale(opened)

    # Whatever came before, the results are those that these choices give from scratch.
    session.edit("Restore", columns=start.columns, chosen=start.structure)
    session.train()
    settle(session)
    project = session.project
    fresh = finish(complete(replace(project, analysis=None, comparison=None)))
    np.testing.assert_array_equal(project.analysis.test_rows, fresh.analysis.test_rows)
    np.testing.assert_array_equal(
        project.analysis.transmissions["bits"], fresh.analysis.transmissions["bits"]
    )
    np.testing.assert_array_equal(
        project.comparison.prestructured.parameters, fresh.comparison.prestructured.parameters
    )
