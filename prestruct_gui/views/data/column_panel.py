"""The selected column: its role, its kind, its histogram and its bin edges."""

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from prestruct_core.data.columns import KIND_NAMES, ROLE_NAMES, Column
from prestruct_core.data.histogram import Histogram, column_histogram, edges_text, parse_edges
from prestruct_core.data.roles import possible_kinds
from prestruct_core.errors import UserError
from prestruct_gui.jobs import call
from prestruct_gui.models.session import Session
from prestruct_gui.models.table_columns import ColumnsModel
from prestruct_gui.views.common.controls import Choice, button, column, named, row
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.text import ElidedLabel, Label, set_kind
from prestruct_gui.views.data.histogram_plot import EDGE_HELP, HistogramPlot

ROLE_TIP = "Outputs are predicted from inputs. A row weight says how many times each row counts."
KIND_TIP = "Numbers are amounts, with an order. Labels are classes; as an output, the class is predicted."


class ColumnPanel(Card):
    def __init__(self, session: Session, columns: ColumnsModel) -> None:
        role = Choice("column_role", "Role", {text: role for role, text in ROLE_NAMES.items()}, ROLE_TIP)
        kind = Choice("column_kind", "Kind", tip=KIND_TIP)
        body = QWidget()
        super().__init__("Column", body, role, kind)
        self.session, self.columns, self.role, self.kind = session, columns, role, kind
        self.position = 0
        self.runner = session.runner(self)
        self.summary = ElidedLabel(kind="muted")
        self.plot = HistogramPlot()
        self.edges = named(
            QLineEdit(), "bin_edges", "Bin edges", f"Type the edges, or drag them. {EDGE_HELP}"
        )
        self.reset = button("Automatic", "reset_edges", lambda: self._set_edges(None), kind="link")
        self.edge_row = QWidget()
        self.edge_row.setLayout(row(Label("Bin edges (drag or type)", "muted"), (self.edges, 1), self.reset))
        body.setLayout(column(self.summary, (self.plot, 1), self.edge_row, gap=4))
        role.setMinimumContentsLength(8)
        role.chosen.connect(lambda chosen: columns.set_role([self.position], chosen))
        kind.chosen.connect(lambda chosen: columns.set_kind([self.position], chosen))
        self.plot.edges_moved.connect(self._set_edges)
        self.edges.editingFinished.connect(self._take_typed_edges)

    @property
    def column(self) -> Column:
        return self.columns.columns[self.position]

    def show_column(self, position: int, rows: np.ndarray | None, weights: np.ndarray | None) -> None:
        """The histogram follows once the training `rows` are known."""
        assert self.session.project
        self.position = position
        cells, settings = self.session.project.table.iloc[:, position], self.session.project.settings
        self.title.setText(self.column.name)
        self.title.show()
        self.role.set_value(self.column.role)
        self.kind.set_options({KIND_NAMES[kind]: kind for kind in (*possible_kinds(cells), self.column.kind)})
        self.kind.setMinimumContentsLength(6)
        self.kind.set_value(self.column.kind)
        self.edges.setModified(False)
        self.plot.setEnabled(False)  # its edges are still those of what it showed before
        if rows is None:
            self.runner.cancel()
        else:
            steps = call(column_histogram, cells, self.column, rows, weights, settings.bins, settings.binning)
            self.runner.start(steps, self._show_histogram)

    def _show_histogram(self, histogram: Histogram) -> None:
        reason = self.column.reason
        self.summary.setText(
            f"{reason}. Tick Input to use it anyway." if reason else f"In training rows: {histogram.summary}"
        )
        set_kind(self.summary, "warning" if reason else "muted")
        self.plot.show_histogram(histogram, self.column)
        self.plot.setEnabled(True)
        self.edge_row.setVisible(histogram.centres is not None)
        self.edges.setText(edges_text(histogram.edges, self.column))
        self.edges.setCursorPosition(0)
        self.reset.setVisible(self.column.edges is not None)

    def _take_typed_edges(self) -> None:
        if self.edges.isModified():
            self.edges.setModified(False)
            try:
                self._set_edges(parse_edges(self.edges.text(), self.column))
            except UserError as error:
                self.session.report(error)

    def _set_edges(self, edges: tuple[float, ...] | None) -> None:
        self.columns.set_edges(self.position, edges)
