"""The Data page: see the table, and say what each column is for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from prestruct_core.data.reading.result import counted
from prestruct_core.data.roles import row_weights, rows_without_output
from prestruct_core.data.splitting import split_rows
from prestruct_core.errors import UserError
from prestruct_core.project.project import Project
from prestruct_gui.jobs import call
from prestruct_gui.models.session import DATA, Session
from prestruct_gui.models.table_cells import elide_mode
from prestruct_gui.models.table_columns import ColumnsModel
from prestruct_gui.views.common.controls import button, column, named, splitter
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.text import ElidedLabel, Label, set_kind
from prestruct_gui.views.data.column_list import ColumnList
from prestruct_gui.views.data.column_panel import ColumnPanel
from prestruct_gui.views.data.settings_panel import SettingsPanel
from prestruct_gui.views.data.table_view import TableView

SEARCH_FROM = 15  # columns


@dataclass(frozen=True, eq=False)
class _Rows:
    """What becomes of the rows. If they cannot be split, all are drawn, and the outcome says why."""

    train: np.ndarray
    weights: np.ndarray | None
    without_output: np.ndarray
    outcome: str
    failed: bool = False

    @classmethod
    def of(cls, project: Project) -> "_Rows":
        table, columns, settings = project.table, project.columns, project.settings
        without = rows_without_output(table, columns)
        try:
            names = ("held_out", "split", "split_column", "test_rows", "seed")
            train, test = split_rows(table, columns, **{name: getattr(settings, name) for name in names})
            outcome = f"{counted(len(train), 'row')} to train on, {len(test):,} held out."
            return cls(train, row_weights(table, columns), without, outcome)
        except UserError as error:
            return cls(np.arange(len(table)), None, without, str(error), failed=True)


class DataPage(SessionView):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.rows: _Rows | None = None
        self.runner = session.runner(self)
        self.columns = ColumnsModel(session, self)
        self.column_list = ColumnList(self.columns)
        self.table = TableView("data_table", "Data")
        self.table.sorter = session.runner(self.table, {"table"})
        self.column_panel = ColumnPanel(session, self.columns)
        self.settings = SettingsPanel(session)
        below = splitter("data_details", (self.column_panel, 5), (self.settings, 2))
        right = splitter("data_rows", (self._table_card(), 1), (below, 1), vertical=True)
        self.setLayout(column(splitter("data_page", (self._list_card(), 3), (right, 7)), margin=10))
        self.column_list.column_chosen.connect(self.choose_column)
        self.table.column_chosen.connect(self.choose_column)
        session.changed.connect(self._let_go)

    def refresh(self, changed: frozenset[str]) -> None:
        project = self.session.project
        if not project or not changed & DATA:
            return
        self.rows = None
        same_names = [old.name for old in self.columns.columns] == [new.name for new in project.columns]
        if not same_names:
            self.column_panel.position = 0
            self.columns.columns = project.columns
            self.search.clear()
            self.column_list.setTextElideMode(elide_mode(project.columns))
            self.column_list.setFocus()
        self.table.show_table(project.table, project.columns)
        self.columns.set_columns(project.columns, self.search.text())
        self.search.setVisible(len(project.columns) >= SEARCH_FROM)
        self.settings.show_settings(new_table=not same_names)
        self._show_counts(project)
        if "table" in changed:
            self._show_source(project)
        self._show_column(self.column_panel.position)
        self.runner.start(call(_Rows.of, project), self._take_rows)

    def choose_column(self, position: int) -> None:
        if position != self.column_panel.position:
            self._show_column(position)

    def _let_go(self) -> None:
        """A hidden page is not refreshed, and would keep a closed project's table in memory."""
        if not (self.session.project and self.session.project.table is self.table.cells.table):
            self.rows = None
            self.table.show_table(pd.DataFrame(), ())

    def _list_card(self) -> Card:
        self.prompt = named(Label(wrap=True), "outputs_prompt", "")
        self.search = named(QLineEdit(), "column_search", "Find a column")
        self.search.setPlaceholderText("Find a column")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(lambda text: self.columns.set_columns(self.columns.columns, text))
        return Card("What do you want to predict?", column(self.prompt, self.search, (self.column_list, 1)))

    def _table_card(self) -> Card:
        self.notes = named(QPlainTextEdit(), "reading_notes", "Notes on reading the file")
        self.notes.setReadOnly(True)
        self.notes.setTabChangesFocus(True)
        self.notes.setMaximumHeight(5 * self.fontMetrics().lineSpacing() + 12)
        self.notes.hide()
        self.first_note = ElidedLabel(kind="muted")
        self.all_notes = button(
            "", "show_notes", self._show_notes, kind="link", tip="What was skipped or mended"
        )
        self.gaps = button(
            "", "rows_without_output", self._filter_rows, kind="link", tip="Show only these rows"
        )
        for toggle, title in ((self.all_notes, "Notes on reading"), (self.gaps, "Rows without an output")):
            toggle.setCheckable(True)
            toggle.setAccessibleName(title)
        self.gaps.hide()
        self.read_again = button(
            "Import options…",
            "read_again",
            self.session.import_requested.emit,
            kind="link",
            tip="Read it again with another sheet, separator, header row or gap codes",
        )
        body = column(self.first_note, self.notes, (self.table, 1), gap=4)
        self.table_card = Card("Table", body, self.gaps, self.all_notes, self.read_again)
        return self.table_card

    def _show_counts(self, project: Project) -> None:
        inputs, outputs = len(project.inputs), len(project.outputs)
        aside = sum(column.role == "ignored" for column in project.columns)
        counts = f"{counted(outputs, 'output')} from {counted(inputs, 'input')}"
        counts += f"; {aside:,} set aside." if aside else "."
        self.prompt.setText(counts if outputs else "Tick Output beside one column or several.")
        set_kind(self.prompt, "muted" if outputs else "warning")

    def _show_source(self, project: Project) -> None:
        rows, columns = project.table.shape
        self.table_card.title.setText(f"{counted(rows, 'row')}, {counted(columns, 'column')}")
        notes = self.session.reading.notes if self.session.reading else ()
        self.notes.setPlainText("\n".join(notes))
        self.first_note.setText(" ".join(notes))
        suspect = self.session.reading and self.session.reading.likely_gap_codes
        set_kind(self.first_note, "warning" if suspect else "muted")
        self.all_notes.setText(counted(len(notes), "note"))
        self.all_notes.setVisible(bool(notes))
        self.all_notes.setChecked(False)
        self.gaps.setChecked(False)
        self.read_again.setVisible(self.session.source is not None)
        self._show_notes()

    def _show_notes(self) -> None:
        self.notes.setVisible(self.all_notes.isChecked())
        self.first_note.setVisible(bool(self.first_note.text()) and not self.all_notes.isChecked())

    def _show_column(self, position: int) -> None:
        train, weights = (self.rows.train, self.rows.weights) if self.rows else (None, None)
        self.column_panel.show_column(position, train, weights)
        self.column_list.mark_column(position)
        self.table.mark_column(position)

    def _take_rows(self, rows: _Rows) -> None:
        self.rows = rows
        self.settings.outcome.setText(rows.outcome)
        set_kind(self.settings.outcome, "error" if rows.failed else "muted")
        without = int(rows.without_output.sum())
        self.gaps.setText(f"{counted(without, 'row')} without an output")
        self.gaps.setVisible(without > 0)
        self.gaps.setChecked(self.gaps.isChecked() and without > 0)
        self.table.cells.unused = rows.without_output
        self.table.redraw()
        self._filter_rows()
        self.column_panel.show_column(self.column_panel.position, rows.train, rows.weights)

    def _filter_rows(self) -> None:
        if self.rows:
            self.table.show_only(np.flatnonzero(self.rows.without_output) if self.gaps.isChecked() else None)
