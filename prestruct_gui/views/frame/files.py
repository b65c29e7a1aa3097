"""Opening, saving and closing, without ever losing work unasked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, Steps
from prestruct_gui.jobs import call
from prestruct_gui.models import libraries, work
from prestruct_gui.models.preferences import Preferences
from prestruct_gui.models.recovery import Orphan, Recovery
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.text import set_kind
from prestruct_gui.views.frame.pages import import_pages

if TYPE_CHECKING:
    from prestruct_core.data.reading.result import Reading, ReadOptions
    from prestruct_core.project.project import Project

Button = QMessageBox.StandardButton
Source = Path | str  # a file, or pasted text
TABLE_PATTERNS = "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xlsm *.xls *.ods *.parquet *.arff *.tab *.in"


class Files(QObject):
    saved = Signal(object)  # the path

    def __init__(
        self, window: QWidget, session: Session, preferences: Preferences, recovery: Recovery
    ) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._preferences, self._recovery = preferences, recovery
        self._released = -1  # the revision that the user agreed to leave
        self._example: Project | None = None  # the last one, as it was opened
        self._retry: tuple[tuple[str, Callable[[], object]], ...] = ()
        self._saver = session.runner(self, ())
        self._saver.failed.disconnect(session.report)
        self._saver.failed.connect(self._report_unsaved)
        session.loader.failed.disconnect(session.report)
        session.loader.failed.connect(self._report)
        session.import_requested.connect(self.import_again)

    def choose_file(self) -> None:
        self._ask_for_file("Open", "Tables and projects", f"*{work.SUFFIX} {TABLE_PATTERNS}", self.open_path)

    def choose_file_to_import(self) -> None:
        self._ask_for_file("Import with options", "Tables", TABLE_PATTERNS, self._preview)

    def choose_lesson(self) -> None:
        self._ask_for_file("Open a lesson", "Lessons", f"*{work.LESSON_SUFFIX}", self.open_path)

    def open_path(self, path: Path, outputs: Sequence[str] = ()) -> None:
        if not path.exists():
            self._preferences.forget(path)
            self._session.report(UserError(f"There is no file {path}. It may have been moved or renamed."))
        elif path.suffix.lower() == work.SUFFIX:
            self.release(lambda: self._load(call(work.load, path), partial(self._open, path=path), path.name))
        elif path.suffix.lower() == work.LESSON_SUFFIX:
            self._load(call(work.load_example, path, self._session.project), self._open_lesson, path.name)
        else:
            self.release(lambda: self._read(path, outputs))

    def open_example(self, name: str) -> None:
        def done(project: Project) -> None:
            self._example = project
            self._open(project)

        self.release(lambda: self._load(call(work.load_example, name), done, "the example"))

    def go_to_lesson(self, name: str) -> None:
        """What was tried out in an unsaved example is left unasked, unless the user typed its formulas."""
        session, example = self._session, self._example
        if example and (project := session.project) and project.guide is example.guide and not session.path:
            formulas = {(r.inputs, r.outputs) for r in (project.recipe, example.recipe) if r}
            if len(formulas) < 2:
                self._released = session.revision
        self.open_example(name)

    def open_mime(self, data: QMimeData) -> None:
        """What was dropped or pasted: a file, or a table's text."""
        paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        if len(paths) > 1:
            self._session.report(UserError("Prestruct opens one file at a time. Choose one of them."))
        elif paths:
            self.open_path(paths[0])
        elif "\n" in (text := data.text()).strip():
            self.release(lambda: self._read(text, ()))
        else:
            self._session.report(
                UserError("That is not a table. Copy several rows of cells, with their names.")
            )

    def recover(self, orphan: Orphan) -> None:
        def reopen(project: Project) -> None:
            self._session.open_project(project)
            self._session.mark_modified()
            self._recovery.adopt(orphan)

        self.release(
            lambda: self._load(
                call(work.load, orphan.path),
                lambda project: self.release(partial(reopen, project)),
                "your work",
            )
        )

    def import_again(self) -> None:
        session = self._session
        if session.source and session.project and session.reading:
            self._preview(session.source, session.project.outputs, session.reading.given)

    def close_project(self) -> None:
        self.release(lambda: self._session.open_project(None))

    def save(self, then: Callable[[], object] = bool) -> None:
        if self._session.path:
            self.save_to(self._session.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = bool) -> None:
        from prestruct_gui.views.common.saving import ask_where_to_save

        assert self._session.project
        name = self._session.path.stem if self._session.path else self._session.project.name
        ask_where_to_save(self._window, name, work.SUFFIX[1:], lambda path: self.save_to(path, then))

    def save_to(self, path: Path, then: Callable[[], object] = bool) -> None:
        session = self._session
        revision, opening = session.revision, session.opening
        assert session.project

        def done(_: None) -> None:
            self._preferences.remember(path)
            self.saved.emit(path)
            if session.revision == revision:
                session.mark_saved(path)
            elif session.opening == opening:  # edited meanwhile
                session.path = path
                session.saved_changed.emit()
            then()

        self._saver.start(call(work.save, session.project, path), done, f"Saving {path.name}")

    @property
    def may_leave(self) -> bool:
        return not self._session.modified or self._released == self._session.revision

    def release(self, then: Callable[[], object]) -> None:
        """Go on once the open work is saved, or the user has given it up."""
        if self.may_leave:
            then()
            return
        assert self._session.project
        text = f"Save the changes to “{self._session.project.name}”?"
        buttons = Button.Save | Button.Discard | Button.Cancel
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Unsaved changes", text, buttons, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setInformativeText("Otherwise they will be lost.")
        box.setDefaultButton(Button.Save)
        set_kind(box.button(Button.Save), "primary")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def answered(answer: int) -> None:
            if answer == Button.Save:
                self.save(lambda: self.release(then))
            elif answer == Button.Discard:
                self._released = self._session.revision
                then()

        box.finished.connect(answered)
        box.open()

    def _ask_for_file(self, title: str, kind: str, patterns: str, chosen: Callable[[Path], object]) -> None:
        folder = next((str(path.parent) for path in self._preferences.recent), "")
        dialog = QFileDialog(self._window, title, folder, f"{kind} ({patterns});;All files (*)")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setViewMode(QFileDialog.ViewMode.List)
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
        dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
        dialog.open()

    def _read(self, source: Source, outputs: Sequence[str]) -> None:
        def done(reading: Reading) -> None:
            if reading.doubts:
                self._preview(source, outputs)
            else:
                self._start(source, outputs, reading)

        self._load(work.read(source), done, source.name if isinstance(source, Path) else "the pasted table")
        self._retry = (("Import with options…", lambda: self._preview(source, outputs)),)

    def _preview(
        self, source: Source, outputs: Sequence[str] = (), options: ReadOptions | None = None
    ) -> None:
        from prestruct_gui.views.data.import_dialog import ImportDialog

        def imported(reading: Reading) -> None:
            self._start(source, [name for name in outputs if name in reading.table], reading)

        dialog = ImportDialog(source, self._window, options)
        dialog.imported.connect(imported)
        dialog.open()

    def _start(self, source: Source, outputs: Sequence[str], reading: Reading) -> None:
        done = partial(self._open, reading=reading, source=source)
        self._load(call(work.start_project, reading, outputs), done, reading.name)
        if outputs:
            self._retry = (("Choose outputs in the table", lambda: self._start(source, (), reading)),)

    def _load(self, steps: Steps[Any], done: Callable[[Any], object], name: str) -> None:
        def with_pages() -> Steps[Any]:
            for _ in chain(import_pages(), libraries.import_core()):
                yield Progress(f"Opening {name}")
            return (yield from steps)

        self._retry = ()
        self._session.loader.start(with_pages(), done, f"Opening {name}")

    def _open(
        self,
        project: Project,
        path: Path | None = None,
        reading: Reading | None = None,
        source: Source | None = None,
    ) -> None:
        if isinstance(opened := path or source, Path):
            self._preferences.remember(opened)
        # Asks again only if the open work was edited while the file was being read.
        self.release(lambda: self._session.open_project(project, path, reading, source))

    def _open_lesson(self, project: Project) -> None:
        if self._session.project and self._session.project.table is project.table:
            self._session.edit("Add lesson", guide=project.guide)
        else:
            self._open(project)

    def _report_unsaved(self, error: Exception) -> None:
        self._session.report(error, *[("Save as…", self.save_as)] * bool(self._session.project))

    def _report(self, error: Exception) -> None:
        self._released = -1
        self._session.report(error, *self._retry)
