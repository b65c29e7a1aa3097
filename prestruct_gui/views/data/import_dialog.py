"""The import preview: what was understood, what was skipped, and the options that change it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from prestruct_core.data.columns import Column
from prestruct_core.data.reading.read import read_pasted, read_source
from prestruct_core.data.reading.result import Line, Reading, ReadOptions, counted, listed
from prestruct_core.data.roles import describe_columns
from prestruct_core.steps import Steps
from prestruct_gui import theme
from prestruct_gui.jobs import Runner
from prestruct_gui.models.session import describe_error
from prestruct_gui.views.common.controls import Choice, button, column, named, row
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import Label, set_kind
from prestruct_gui.views.data.table_view import TableView

SHOWN_LINES, SHOWN_CELLS = 60, 30
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "sheet": ("Sheet", {}),
    "encoding": (
        "Encoding",
        {
            "UTF-8": "utf-8",
            "UTF-16": "utf-16",
            "Western": "cp1252",
            "Western (old Mac)": "mac-roman",
            "Central European": "cp1250",
            "Cyrillic": "cp1251",
            "Greek": "cp1253",
            "Turkish": "cp1254",
            "Hebrew": "cp1255",
            "Arabic": "cp1256",
            "Baltic": "cp1257",
            "Chinese (simplified)": "gb18030",
            "Chinese (traditional)": "big5",
            "Japanese": "cp932",
            "Korean": "cp949",
        },
    ),
    "separator": ("Separator", {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Blanks": " ", "Bar": "|"}),
    "decimal": ("Decimal mark", {"Point: 1,234.5": ".", "Comma: 1.234,5": ","}),
    "day_first": ("Dates", {"Day first: 31/01": True, "Month first: 01/31": False}),
}
_MUST_CHOOSE = ("decimal", "day_first")  # any other doubt is settled by seeing the preview


def _read(source: Path | str, options: ReadOptions) -> Steps[tuple[Reading, tuple[Column, ...]]]:
    reading = yield from (
        read_source(source, options) if isinstance(source, Path) else read_pasted(source, options)
    )
    return reading, describe_columns(reading.table, reading.outputs, reading.weights, reading.ignored)


class ImportDialog(QDialog):
    """`source` is a file, or pasted text. Each change of an option reads it again."""

    imported = Signal(object)  # the Reading

    def __init__(
        self, source: Path | str, parent: QWidget | None = None, options: ReadOptions | None = None
    ) -> None:
        super().__init__(parent)
        self.source, self.options = source, options or ReadOptions()
        self.reading: Reading | None = None
        self.setWindowTitle(f"Import {source.name if isinstance(source, Path) else 'the pasted table'}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.runner = Runner(self)
        self.runner.failed.connect(self._show_error)
        self.runner.state_changed.connect(self._show_progress)
        options_card = self._options_card()
        self.table = TableView("import_table", "The table as understood")
        self.lines = named(QTableWidget(), "import_lines", "The first lines of the file")
        self.lines.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.lines.setTabKeyNavigation(False)
        self.lines.setWordWrap(False)
        self.lines.horizontalHeader().hide()
        self.lines.cellDoubleClicked.connect(self._take_names_from)
        offer_saving(self.lines)
        self.tabs = named(QTabWidget(), "import_tabs", "Preview")
        self.tabs.addTab(self.table, "As understood")
        self.tabs.addTab(self.lines, "First lines of the file")
        self.preview = EmptyState(self.tabs)
        self.preview.show_empty("Reading…")
        self.doubts = named(Label(kind="warning", wrap=True), "import_doubts", "")
        self.doubts.hide()
        self.status = Label(kind="muted")
        self.progress = named(QProgressBar(), "import_progress", "Progress")
        self.progress.setMaximumWidth(160)
        cancel = button("Cancel", "cancel_import", self.reject)
        self.confirm = button("Import", "confirm_import", self.accept, kind="primary")
        for each in (cancel, self.confirm):
            each.setAutoDefault(False)  # Enter in a field reads again; it must not close the dialog
        preview = Card("", column(self.doubts, (self.preview, 1)))
        footer = row(self.status, self.progress, None, cancel, self.confirm)
        self.setLayout(column((row(options_card, (preview, 1)), 1), footer, margin=10))
        self.resize(1040, 580)
        self._read_again()

    def done(self, result: int) -> None:
        self.runner.cancel()
        self.table.sorter.cancel()
        super().done(result)
        if result == QDialog.DialogCode.Accepted and self.reading:
            self.imported.emit(self.reading)

    def _options_card(self) -> Card:
        self.form = QFormLayout()
        self.choices: dict[str, Choice] = {}
        for name, (title, options) in _CHOICES.items():
            self.choices[name] = choice = Choice(f"import_{name}", title, {"Automatic": None} | options)
            choice.chosen.connect(lambda value, name=name: self._change(**{name: value}))
            self.form.addRow(Label(title), choice)
        self.form.setRowVisible(self.choices["sheet"], False)
        self.form.setRowVisible(self.choices["encoding"], isinstance(self.source, Path))
        tip = "The line that holds the columns' names, or 0 if none does. Or double-click that line."
        self.header_row = named(QSpinBox(), "import_header_row", "Header row", tip)
        self.header_row.setRange(-1, 9_999)
        self.header_row.setValue(-1 if self.options.header_row is None else self.options.header_row)
        self.header_row.setSpecialValueText("Automatic")
        self.header_row.setKeyboardTracking(False)
        self.header_row.valueChanged.connect(lambda line: self._change(header_row=None if line < 0 else line))
        tip = "Further values that mean “missing”, with semicolons between them."
        self.gap_codes = named(
            QLineEdit("; ".join(self.options.gap_codes)), "import_gap_codes", "Gap codes", tip
        )
        self.gap_codes.setPlaceholderText("such as -200; 999")
        self.gap_codes.editingFinished.connect(self._take_gap_codes)
        self.form.addRow(Label("Header row"), self.header_row)
        self.form.addRow(Label("Gap codes"), self.gap_codes)
        self.likely_gaps = button("", "import_likely_gaps", self._take_likely_gaps, kind="link")
        self.form.addRow("", self.likely_gaps)
        self.form.setRowVisible(self.likely_gaps, False)
        self.notes = named(QPlainTextEdit(), "import_notes", "What was skipped or mended")
        self.notes.setReadOnly(True)
        self.notes.setTabChangesFocus(True)
        card = Card(
            "How to read it", column(self.form, Label("Skipped or mended", "heading"), (self.notes, 1))
        )
        card.setFixedWidth(
            self.fontMetrics().horizontalAdvance("Decimal mark Automatic (Comma: 1.234,5)") + 75
        )
        return card

    def _take_gap_codes(self) -> None:
        codes = self.gap_codes.text().replace(", ", ";").split(";")
        self._change(gap_codes=tuple(code for code in codes if code.strip()))

    def _take_likely_gaps(self) -> None:
        if self.reading:
            self.gap_codes.setText("; ".join((*self.options.gap_codes, *self.reading.likely_gap_codes)))
            self._take_gap_codes()

    def _take_names_from(self, position: int) -> None:
        if self.reading:
            self.header_row.setValue(self.reading.head[position].number)

    def _change(self, **changes: Any) -> None:
        if (options := replace(self.options, **changes)) != self.options:
            self.options = options
            self._read_again()

    def _read_again(self) -> None:
        self.reading = None
        self.runner.start(_read(self.source, self.options), self._show_reading, "Reading")

    def _show_progress(self) -> None:
        fraction, reading = self.runner.progress.fraction, self.reading
        self.progress.setVisible(self.runner.running)
        self.progress.setRange(0, 0 if fraction is None else 100)
        self.progress.setValue(round(100 * (fraction or 0)))
        self.confirm.setEnabled(
            bool(reading and all(doubt.option not in _MUST_CHOOSE for doubt in reading.doubts))
        )
        if self.runner.running:
            self.status.setText(self.runner.progress.message)

    def _show_error(self, error: Exception) -> None:
        self.doubts.hide()
        self.status.clear()
        self.notes.clear()
        self.preview.show_empty("It cannot be read this way", describe_error(error))

    def _show_reading(self, result: tuple[Reading, tuple[Column, ...]]) -> None:
        self.reading, columns = reading, _ = result
        self.table.show_table(reading.table, columns)
        self._show_lines(reading.head[:SHOWN_LINES])
        self.preview.show_content()
        self.doubts.setText("\n".join(doubt.message for doubt in reading.doubts))
        self.doubts.setVisible(bool(reading.doubts))
        self.notes.setPlainText("\n\n".join(reading.notes) or "Nothing.")
        self.status.setText(f"{counted(len(reading.table), 'row')}, {counted(len(columns), 'column')}")
        self._show_options(reading)

    def _show_options(self, reading: Reading) -> None:
        """Each automatic option says what it found, and one in doubt asks."""
        doubted = {doubt.option for doubt in reading.doubts}
        for name, choice in self.choices.items():
            options = {sheet: sheet for sheet in reading.sheets} if name == "sheet" else _CHOICES[name][1]
            given, found = getattr(self.options, name), getattr(reading.options, name)
            text = next((text for text, value in options.items() if value == found), found)
            automatic = f"Automatic ({text})" if given is None and found is not None else "Automatic"
            choice.set_options(
                {"Choose…" if name in doubted and found is None else automatic: None} | options
            )
            choice.set_value(given)
            if name in ("sheet", "encoding", "separator"):
                self.form.setRowVisible(choice, found is not None)
            if name in doubted:
                choice.setFocus()
        self.likely_gaps.setText(f"Read {listed(reading.likely_gap_codes)} as missing")
        self.form.setRowVisible(self.likely_gaps, bool(reading.likely_gap_codes))
        line = reading.options.header_row
        found_row = f" (line {line})" if line else " (none)"
        self.header_row.setSpecialValueText("Automatic" + found_row * (self.options.header_row is None))
        self.form.setRowVisible(self.header_row, line is not None)
        for name, control in (*self.choices.items(), ("header_row", self.header_row)):
            set_kind(self.form.labelForField(control), "warning" if name in doubted else "")

    def _show_lines(self, lines: tuple[Line, ...]) -> None:
        self.tabs.setTabVisible(1, bool(lines))
        self.lines.clear()
        self.lines.setRowCount(len(lines))
        self.lines.setColumnCount(min(max((len(line.cells) for line in lines), default=0), SHOWN_CELLS))
        titles = [f"{line.number}  {'' if line.use == 'data' else line.use}" for line in lines]
        self.lines.setVerticalHeaderLabels(titles)
        self.lines.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        for position, line in enumerate(lines):
            for place, cell in enumerate(line.cells[:SHOWN_CELLS]):
                item = QTableWidgetItem(cell[:200])
                item.setForeground(
                    theme.colour({"names": "accent", "data": "text", "skipped": "faint"}[line.use])
                )
                self.lines.setItem(position, place, item)
