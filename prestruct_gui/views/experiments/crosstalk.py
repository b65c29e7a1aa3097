"""Each output's sensitivity to each input, in both trained networks."""

import numpy as np
import pandas as pd
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from prestruct_core.project.project import Project
from prestruct_core.steps import Steps
from prestruct_gui.models.session import NETWORK, Session
from prestruct_gui.views.common.controls import column, row
from prestruct_gui.views.common.frame_view import FrameView, Index
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import EmptyState
from prestruct_gui.views.common.text import ElidedLabel, Label
from prestruct_gui.views.drawing import tint
from prestruct_gui.views.training.curves import ROLES

MEANING = (
    "How far this output moves when an input does, both in standard deviations: the RMS slope over held-out "
    "rows. Red cells are crosstalk: the structure has no such link."
)
DEEPEST_SHADE = 0.45  # text stays readable on it


class Shading(QStyledItemDelegate):
    """Tints each cell by its size, in the colour of its network, or red where it is crosstalk."""

    def __init__(self, view: FrameView, role: str) -> None:
        super().__init__(view)
        self._view, self._role = view, role
        self.shares = self.linked = np.zeros((0, 0))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if index.column():
            cell = self._view.frame_model.order[index.row()], index.column() - 1
            if share := self.shares[cell]:
                colour = tint(self._role if self.linked[cell] else "error", 0.06 + DEEPEST_SHADE * share)
                painter.fillRect(option.rect.adjusted(1, 1, 0, 0), colour)
        super().paint(painter, option, index)


class CrosstalkView(SessionView):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self._runner = session.runner(self, NETWORK | {"comparison"})
        self.tables = {
            role: FrameView(f"crosstalk_{role}", f"Sensitivities of the {role} network") for role in ROLES
        }
        self._shadings = {role: Shading(table, role) for role, table in self.tables.items()}
        self.caption = ElidedLabel(kind="muted")
        for role, table in self.tables.items():
            table.setAlternatingRowColors(False)
            table.verticalHeader().setMinimumSectionSize(0)
            table.setItemDelegate(self._shadings[role])
        for table, other in zip(self.tables.values(), reversed(self.tables.values()), strict=True):
            table.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)
            table.horizontalScrollBar().valueChanged.connect(other.horizontalScrollBar().setValue)
        sides = [column(Label(role.capitalize(), role), table, gap=0) for role, table in self.tables.items()]
        content = QWidget()
        content.setLayout(column((row(*((side, 1) for side in sides), gap=16), 1), self.caption, gap=2))
        self._state = EmptyState(content)
        self.setLayout(column(self._state))

    def refresh(self, changed: frozenset[str]) -> None:
        project = self.session.project
        assert project
        if changed & {*NETWORK, "comparison"}:
            self._state.show_empty("Crosstalk", "" if project.comparison else "Appears when training ends.")
            if project.comparison:
                self._runner.start(_probe(project), self._draw, "Probing the networks")

    def _draw(self, matrices: list[pd.DataFrame]) -> None:
        project = self.session.project
        assert project and project.structure
        links, first = project.structure.links, matrices[0]
        linked = np.array([[(name, output) in links for output in first] for name in first.index])
        top = max(matrix.to_numpy().max() for matrix in matrices) or 1
        for role, matrix in zip(ROLES, matrices, strict=True):
            shading = self._shadings[role]
            shading.shares, shading.linked = np.sqrt(matrix.to_numpy() / top), linked
            frame = matrix.rename_axis("Input" if "Input" not in matrix else "").reset_index()
            self.tables[role].show_frame(
                frame, dict.fromkeys(matrix, _slope_text), dict.fromkeys(matrix, MEANING)
            )
            self.tables[role].verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        stray = matrices[ROLES.index("dense")].to_numpy()[~linked]
        text = "Slopes, in standard deviations. The structure cuts no link, so there is no crosstalk."
        if len(stray):
            largest = _slope_text(stray.max())
            text = f"Red is crosstalk: a slope on an input that the structure cuts. The largest is {largest}."
        if len(first) < len(project.inputs):
            text += f" These are {len(first):,} of {len(project.inputs):,} inputs."
        self.caption.setText(text)
        self._state.show_content()


def _slope_text(slope: float) -> str:
    return "0" if slope == 0 else f"{slope:.3f}" if slope >= 0.001 else f"{slope:.0e}"


def _probe(project: Project) -> Steps[list[pd.DataFrame]]:
    from prestruct_core.project.responses import crosstalk

    return (yield from crosstalk(project, [getattr(project.comparison, role) for role in ROLES]))
