"""Apply the trained network to a new table, or to one row of sliders."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from prestruct_core.data.reading.read import read_pasted, read_source
from prestruct_core.data.reading.result import Reading, ReadOptions
from prestruct_core.export.tables import write_csv
from prestruct_core.project.new_rows import FLAG_COLUMN, Predictions, label_columns, predict_rows
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import Choice, button, column, row, splitter
from prestruct_gui.views.common.frame_view import FrameView
from prestruct_gui.views.common.message_bar import MessageBar
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.saving import ask_where_to_save
from prestruct_gui.views.common.text import Label
from prestruct_gui.views.predict.what_if import WhatIf

FLAG_TIP = "The inputs with a number, a label or a gap that no training row had. Trust such rows less."
MOST_NAMED = 12
MOST_SUMMARY_LINES = 4


class PredictPage(SessionView):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.runner = session.runner(self, {"comparison"})
        self.reader = session.runner(self, {"table"})
        self.writer = session.runner(self, ())
        self.predictions: Predictions | None = None
        self._reading: Reading | None = None

        networks = {"Prestructured network": "prestructured", "Dense network": "dense"}
        self.network = Choice("predict_network", "Network", networks, "The network that predicts.")
        self.network.chosen.connect(self._show_network)
        self.what_if = WhatIf(session)
        self.table, self.summary = FrameView("predictions", "Predictions"), Label(wrap=True)
        self.messages = MessageBar()
        self.save = button("Save…", "predict_save", self._save, icon="content-save-outline")
        results = QWidget()
        results.setLayout(column(self.summary, (self.table, 1)))
        self.results = EmptyState(results)
        new_rows = Card(
            "New rows",
            column(self.messages, (self.results, 1)),
            button("Open table…", "predict_open", self._choose_file, icon="folder-open-outline"),
            button(
                "Paste",
                "predict_paste",
                self.paste,
                tip="Rows copied from a spreadsheet, with their headings.",
            ),
            self.save,
        )
        content = splitter("predict", (Card("What if", self.what_if, self.network), 2), (new_rows, 3))
        self.state = EmptyState(content, button("Train", "predict_train", self._train, kind="primary"))
        self.setLayout(row(self.state, margin=10))
        session.opened.connect(self._forget)

    def refresh(self, changed: frozenset[str]) -> None:
        project = self.session.project
        assert project
        if not project.comparison:
            self._show(None)
            hint = "Train it, then try it here on new rows." if project.outputs else "Choose an output first."
            self.state.show_empty("There is no trained network yet", hint, action=bool(project.outputs))
        elif "comparison" in changed:
            self.state.show_content()
            self._show_network()

    def open_file(self, path: str | Path) -> None:
        self._read(Path(path))

    def paste(self) -> None:
        self._read(QApplication.clipboard().text())

    def _read(self, source: Path | str) -> None:
        assert self.session.project
        options = ReadOptions(labels=label_columns(self.session.project))

        def check(reading: Reading) -> None:
            if reading.doubts:
                from prestruct_gui.views.data.import_dialog import ImportDialog

                dialog = ImportDialog(source, self, options)
                dialog.imported.connect(self._take)
                dialog.open()
            else:
                self._take(reading)

        self.reader.start(
            read_source(source, options) if isinstance(source, Path) else read_pasted(source, options),
            check,
            "Reading",
        )

    def _take(self, reading: Reading) -> None:
        self._reading = reading
        self.session.messaged.emit(None)
        self._run()

    def _train(self) -> None:
        self.session.train()
        self.state.show_empty("Training…", action=False)
        self.session.show_page("training")

    def _forget(self) -> None:
        self._reading = None
        self.runner.cancel()
        self._show(None)

    def _choose_file(self) -> None:
        dialog = QFileDialog(self, "Open a table of new rows")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(self.open_file)
        dialog.open()

    def _show_network(self) -> None:
        self.what_if.show_network(self.network.value)
        self._run()

    def _run(self) -> None:
        self._show(None)
        if self._reading and self.session.project:
            steps = predict_rows(self.session.project, self._reading.table, self.network.value)
            self.runner.start(steps, self._show, "Predicting")

    def _show(self, predictions: Predictions | None) -> None:
        self.predictions = predictions
        self.save.setEnabled(predictions is not None)
        self.messages.clear()
        if predictions:
            flags = predictions.table[FLAG_COLUMN].array
            shares = dict.fromkeys(predictions.probabilities, ".1%")
            self.table.show_frame(
                predictions.table,
                shares,
                tips={FLAG_COLUMN: FLAG_TIP},
                colour_of=lambda i: "warning" if flags[i] else None,
            )
            lines = predictions.summary
            self.summary.setText(("\n" if len(lines) <= MOST_SUMMARY_LINES else "   ").join(lines))
            self.results.show_content()
            if self._reading and self._reading.notes:
                self.messages.show_text(" ".join(self._reading.notes))
        else:
            used = self.what_if.model.structure.used_inputs if self.what_if.model else ()
            names = ", ".join(used[:MOST_NAMED]) + (
                f" and {len(used) - MOST_NAMED} more" * (len(used) > MOST_NAMED)
            )
            needs = f"It needs these columns, in any order: {names}.\n" if used else ""
            self.results.show_empty(
                "Open or paste a table to predict",
                f"{needs}If it has the outputs too, the predictions are scored.",
            )

    def _save(self) -> None:
        assert self.predictions
        table = self.predictions.table

        def write(path: Path) -> None:
            self.writer.start(
                write_csv(table, path), lambda _: self.session.notify(f"Saved {path}."), "Saving"
            )

        ask_where_to_save(self, "predictions", "csv", write)
