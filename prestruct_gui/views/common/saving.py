"""The context menu that copies and saves a plot, a diagram or a table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QProgressDialog, QTableView, QWidget

from prestruct_core.errors import UserError
from prestruct_core.export.tables import clipboard_text, write_csv
from prestruct_core.steps import Steps
from prestruct_gui.jobs import Runner, call
from prestruct_gui.models.session import describe_error
from prestruct_gui.views.common.figures import FORMATS, figure_image, save_figure

MOST_COPIED_CELLS = 2_000_000


def offer_saving(
    view: QWidget, name: str = "", *, picture: bool = False, frame: Callable[[], pd.DataFrame] | None = None
) -> "Saver":
    """Adds the actions to `view`. A table view saves as a picture only on request.

    A table's values come from `frame`, else from the view's own `frame`, else from the text of its cells.
    """
    saver, is_table = Saver(view, name, frame), isinstance(view, QTableView)
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    actions: list[tuple[str, Callable[[], object]]] = []
    if is_table or frame:
        actions += [("Copy table", saver.copy_table), ("Save table as CSV…", saver.save_table)]
    if picture or not is_table:
        actions.append(("Copy picture", saver.copy_picture))
        actions += [(f"Save as {kind.upper()}…", partial(saver.save_picture, kind)) for kind in FORMATS]
    if is_table:
        actions.insert(0, ("Copy selection", saver.copy_selection))
    for position, (text, work) in enumerate(actions):
        action = QAction(text, view)
        action.triggered.connect(lambda _=False, work=work: work())
        if position == 0:
            action.setShortcut(QKeySequence.StandardKey.Copy)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        view.addAction(action)
    return saver


def ask_where_to_save(parent: QWidget, name: str, suffix: str, chosen: Callable[[Path], object]) -> None:
    """The dialog adds the suffix itself, so that it asks before that very file is replaced."""
    dialog = QFileDialog(parent, f"Save as {suffix.upper()}", filter=f"{suffix.upper()} (*.{suffix})")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(f"{file_stem(name)}.{suffix}")
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()


def file_stem(name: str) -> str:
    return "".join(c if c.isalnum() or c == " " else "-" for c in name)[:60].strip(" -") or "prestruct"


class Saver(QObject):
    def __init__(self, view: QWidget, name: str, frame: Callable[[], pd.DataFrame] | None) -> None:
        super().__init__(view)
        self.view, self._name, self._frame = view, name, frame
        self.runner = Runner(self)
        self.runner.failed.connect(self._warn)
        self.runner.state_changed.connect(self._show_progress)
        self._progress: QProgressDialog | None = None

    @property
    def name(self) -> str:
        return self._name or self.view.accessibleName() or "figure"

    def table(self) -> pd.DataFrame:
        if self._frame:
            return self._frame()
        if hasattr(self.view, "frame"):
            return self.view.frame
        assert isinstance(self.view, QTableView)
        model = self.view.model()
        rows, columns = range(model.rowCount()), range(model.columnCount())
        cells = [[model.index(i, j).data() for j in columns] for i in rows]
        table = pd.DataFrame(cells, columns=[model.headerData(j, Qt.Orientation.Horizontal) for j in columns])
        if not self.view.verticalHeader().isHidden():
            table.insert(0, "", [model.headerData(i, Qt.Orientation.Vertical) for i in rows], True)
        return table

    def copy_picture(self) -> None:
        QApplication.clipboard().setImage(figure_image(self.view))

    def save_picture(self, kind: str) -> None:
        def save(path: Path) -> None:
            try:
                save_figure(self.view, path, kind)
            except UserError as error:
                self._warn(error)

        ask_where_to_save(self.view, self.name, kind, save)

    def copy_selection(self) -> None:
        """The selected rows and columns, with their headings. With no selection, all."""
        assert isinstance(self.view, QTableView)
        table, selection = self.table(), self.view.selectionModel().selection()
        if ranges := [selection.at(i) for i in range(selection.count())]:
            headings = table.shape[1] - self.view.model().columnCount()
            columns = sorted({headings + j for r in ranges for j in range(r.left(), r.right() + 1)})
            rows = np.zeros(len(table), bool)
            for selected in ranges:
                rows[selected.top() : selected.bottom() + 1] = True
            if rows.sum() * len(columns) <= MOST_COPIED_CELLS:
                table = table.iloc[:, [*range(headings), *columns]][rows]
        self._copy(table)

    def copy_table(self) -> None:
        self._copy(self.table())

    def save_table(self) -> None:
        table = self.table()
        ask_where_to_save(self.view, self.name, "csv", lambda path: self._run(write_csv(table, path), id))

    def _copy(self, table: pd.DataFrame) -> None:
        if table.size > MOST_COPIED_CELLS:
            self._warn(
                UserError("This is too much for the clipboard. Select less, or save the table as CSV.")
            )
        else:
            self._run(call(clipboard_text, table), QApplication.clipboard().setText)

    def _run(self, steps: Steps, done: Callable) -> None:
        self.runner.start(steps, done, "Writing the table")

    def _show_progress(self) -> None:
        """In a dialog that appears only if the work lasts."""
        if self.runner.running:
            if self._progress is None:
                self._progress = QProgressDialog("Writing the table…", "Cancel", 0, 101, self.view)
                self._progress.setMinimumDuration(500)
                self._progress.canceled.connect(self.runner.cancel)
            self._progress.setValue(int(100 * (self.runner.progress.fraction or 0)))
        elif self._progress:
            self._progress.reset()
            self._progress.deleteLater()
            self._progress = None

    def _warn(self, error: Exception) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, "Prestruct", describe_error(error), parent=self.view)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
