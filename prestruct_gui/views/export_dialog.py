"""The one dialog that writes every export into a folder."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QGridLayout, QLineEdit, QProgressBar, QWidget

from prestruct_core.errors import UserError
from prestruct_core.export.folder import export_project, files_in_the_way
from prestruct_gui.jobs import Runner
from prestruct_gui.models.session import Message, Session
from prestruct_gui.views.common.controls import button, column, named, row
from prestruct_gui.views.common.message_bar import MessageBar
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.saving import file_stem
from prestruct_gui.views.common.text import Label

CONTENTS = (
    ("masks.npz and .csv", "Which connections exist"),
    ("weights.npz and .csv", "The trained weights; also as model.safetensors"),
    ("model.onnx", "Raw columns in, your units out, in any ONNX runtime"),
    ("model.py", "Predicts with numpy alone"),
    ("model_torch.py", "A PyTorch module to train further"),
    ("report.html", "The whole analysis, to read or send on"),
    ("analysis.py", "A script that repeats your choices"),
    ("dense/", "The fully connected network, in the same forms"),
)


class ExportDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(620)
        self.runner = Runner(self)
        self.folder = named(QLineEdit(str(self._default_folder())), "export_folder", "Folder")
        self.with_project = named(
            QCheckBox("Include the project file, which holds a copy of your data"),
            "export_project",
            "Project",
        )
        self.with_project.setChecked(True)
        self.messages, self.note = MessageBar(), Label(kind="muted", wrap=True)
        self.progress = named(QProgressBar(maximum=0), "export_progress", "Progress")
        self.train = button("Train now", "export_train", session.train)
        self.export = button("Export", "export_confirm", self._check, kind="primary", icon="export")
        self.export.setDefault(True)

        grid = QGridLayout()
        grid.setHorizontalSpacing(18)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        self._after_training: list[QWidget] = []
        for i, (files, meaning) in enumerate(CONTENTS):
            for j, label in enumerate((Label(files), Label(meaning))):
                grid.addWidget(label, i, j)
                self._after_training += [label] if i else []
        choose = button("Choose…", "export_choose", self._choose_folder)
        self.setLayout(
            column(
                Card("What is written", column(grid, row((self.note, 1), self.train), self.with_project)),
                row(Label("Folder"), (self.folder, 1), choose),
                self.messages,
                None,
                row(self.progress, None, button("Cancel", "export_cancel", self.reject), self.export),
                margin=14,
                gap=10,
            )
        )
        self.folder.textChanged.connect(self.messages.clear)
        self.with_project.toggled.connect(self.messages.clear)
        self.runner.failed.connect(self.messages.show_error)
        self.finished.connect(self.runner.cancel)
        for signal in (self.runner.state_changed, session.changed, session.stage_changed):
            signal.connect(self._show_state)
        self._show_state()

    def _default_folder(self) -> Path:
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        home = self.session.path.parent if self.session.path else documents
        name = self.session.project.name if self.session.project else ""
        return (home if home.is_dir() else Path.home()) / f"{file_stem(name)} export"

    def _show_state(self) -> None:
        project, training = self.session.project, self.session.training_wanted
        trained, ready = bool(project and project.comparison), bool(project and project.structure)
        for label in self._after_training:
            label.setEnabled(trained)
        self.note.setText(
            "Training…" if training else "Until the networks are trained, there are only the masks."
        )
        self.note.setVisible(not trained)
        self.train.setVisible(ready and not trained and not training)
        self.progress.setVisible(self.runner.running)
        self.export.setEnabled(ready and not self.runner.running)

    def _choose_folder(self) -> None:
        dialog = QFileDialog(self, "Export to", str(Path(self.folder.text()).parent))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.fileSelected.connect(self.folder.setText)
        dialog.open()

    def _check(self) -> None:
        try:
            folder = Path(self.folder.text().strip()).expanduser()
            if not folder.is_absolute():
                raise UserError("Choose a folder, or type its full path.")
            old = [
                str(p.relative_to(folder)) for p in files_in_the_way(folder, self.with_project.isChecked())
            ]
        except (UserError, RuntimeError) as error:  # the second is for the home of an unknown user
            self.messages.show_error(UserError(str(error)))
            return
        if old:
            names = ", ".join(old[:3]) + (f" and {len(old) - 3} more" if len(old) > 3 else "")
            replace = ("Replace them", lambda: self._start(folder, overwrite=True))
            text = f"This folder already holds {names}. Exporting here replaces or removes those files."
            self.messages.show_message(Message(text, True, (replace,)))
        else:
            self._start(folder, overwrite=False)

    def _start(self, folder: Path, overwrite: bool) -> None:
        def done(files: list[Path]) -> None:
            show = ("Show folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder)))
            self.session.notify(f"Exported {len(files)} files to {folder}.", show)
            self.accept()

        assert self.session.project
        with_project = self.with_project.isChecked()
        self.messages.clear()
        self.runner.start(
            export_project(self.session.project, folder, overwrite=overwrite, with_project=with_project), done
        )
