import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication, QPushButton

from prestruct_core import NetworkOptions, complete, finish, new_project
from prestruct_gui.views.export_dialog import ExportDialog
from prestruct_gui.views.predict.page import PredictPage


@pytest.fixture(scope="module")
def trained():
    rng = np.random.default_rng(0)
    x, label = rng.uniform(0, 2, 200), rng.choice(["<b>a", "b"], 200)
    table = pd.DataFrame({"x": x, "label": label, "y": 2 * x + 5 * (label == "b")})
    return finish(complete(new_project(table, ["y"]).edit(network=NetworkOptions(layers=1, members=1))))


def test_the_dialog_exports_masks_at_once_and_asks_before_it_replaces_them(
    qtbot, session, settle, trained, tmp_path
):
    session.open_project(trained.edit(comparison=None))
    dialog = ExportDialog(session)
    dialog.open()
    dialog.folder.setText(str(tmp_path))
    with qtbot.waitSignal(dialog.accepted, timeout=30_000):
        dialog.export.click()
    assert [path.name for path in tmp_path.glob("*.npz")] == ["masks.npz"]

    dialog = ExportDialog(session)
    dialog.open()
    dialog.folder.setText(str(tmp_path))
    dialog.train.click()
    settle(session)
    dialog.export.click()
    assert "masks.npz" in dialog.messages.label.text() and not dialog.runner.running
    with qtbot.waitSignal(dialog.accepted, timeout=30_000):
        dialog.messages.buttons[0].click()
    assert (tmp_path / "dense" / "model.onnx").exists()


def test_the_dialog_stays_open_when_the_folder_cannot_be_written(qtbot, session, trained, tmp_path):
    session.open_project(trained)
    dialog = ExportDialog(session)
    dialog.open()
    (tmp_path / "file").write_text("")
    dialog.folder.setText(str(tmp_path / "file" / "folder"))
    dialog.export.click()
    qtbot.waitUntil(lambda: "Cannot export" in dialog.messages.label.text())
    assert dialog.isVisible() and dialog.export.isEnabled()
    dialog.reject()


@pytest.fixture
def page(qtbot, session, settle, trained):
    session.open_project(trained)
    page = PredictPage(session)
    qtbot.addWidget(page)
    page.show()
    settle(session)
    return page


def test_the_outputs_follow_the_sliders_and_menus(page, session, settle):
    slider, menu = page.what_if.controls["x"], page.what_if.controls["label"]
    for position in range(0, slider.slider.maximum(), 20):
        slider.slider.setValue(position)
    menu.set_value("b")
    menu.activated.emit(menu.currentIndex())
    settle(session)
    assert float(page.what_if.answers["y"][0].text()) == pytest.approx(2 * slider.value + 5, abs=0.1)


def test_pasted_rows_are_predicted_and_go_when_the_network_is_stale(page, session, settle):
    QApplication.clipboard().setText("label\tx\nb\t1.5\n<b>a\t0.5\nb\t9\n")
    page.findChild(QPushButton, "predict_paste").click()
    settle(session)
    assert list(page.table.frame["y"][:2]) == pytest.approx([8, 1], abs=0.1)
    assert page.predictions.n_outside == 1 and page.save.isEnabled()
    session.reset_training()
    assert not page.table.isVisible() and not page.save.isEnabled()
