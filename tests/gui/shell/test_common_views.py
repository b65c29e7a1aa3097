import numpy as np
import pandas as pd
from PySide6.QtCore import Qt

from prestruct_gui.views.common.frame_view import SORTED_AT_ONCE, FrameView


def test_a_long_table_is_sorted_by_a_job_that_a_new_table_cancels(qtbot):
    qtbot.addWidget(view := FrameView("numbers", "Numbers"))
    view.show_frame(pd.DataFrame({"x": np.arange(SORTED_AT_ONCE + 1)}))
    view.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert view.frame_model.text(0, 0) == "0"
    qtbot.waitUntil(lambda: view.frame_model.text(0, 0) == str(SORTED_AT_ONCE))
    view.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    view.show_frame(pd.DataFrame({"y": [3, 1, 2]}))
    qtbot.wait(50)
    assert view.frame["y"].tolist() == [3, 1, 2]
