"""A table of a few rows that takes just the height they need, and a list of things to tick."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.frame_view import FrameView
from prestruct_gui.views.common.text import tooltip

MOST_ROWS = 7  # shown without scrolling
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ShortTable(FrameView):
    padding = 18

    def __init__(self, name: str, title: str) -> None:
        super().__init__(name, title)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.frame_model.modelReset.connect(self.updateGeometry)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        rows = min(self.frame_model.rowCount(), MOST_ROWS) * self.verticalHeader().defaultSectionSize()
        bar = self.horizontalScrollBar()
        height = self.horizontalHeader().sizeHint().height() + rows + 2
        return QSize(200, height + (bar.sizeHint().height() if bar.maximum() else 0))


class CheckList(QListWidget):
    """Values by their texts."""

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        named(self, name, title)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setUniformItemSizes(True)
        self._values: list[Any] = []

    @property
    def ticked(self) -> list[Any]:
        return [value for i, value in enumerate(self._values) if self.item(i).checkState() == CHECKED]

    def set_options(
        self, texts: Mapping[Any, str], ticked: Collection[Any], tips: Mapping[Any, str] = {}
    ) -> None:
        self.clear()
        self._values = list(texts)
        for value, text in texts.items():
            item = QListWidgetItem(text)
            item.setSizeHint(QSize(0, self.fontMetrics().height() + 9))
            item.setCheckState(CHECKED if value in ticked else UNCHECKED)
            item.setToolTip(tooltip(tips.get(value, text)))
            self.addItem(item)
