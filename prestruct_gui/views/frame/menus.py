"""The menu bar and its shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from prestruct_gui.views.common.text import literal
from prestruct_gui.views.frame.pages import PAGES

if TYPE_CHECKING:
    from prestruct_gui.main_window import MainWindow

Key = QKeySequence.StandardKey
THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}
ABOUT = """<h3>Prestruct {}</h3>
<p>Finds which inputs drive which outputs, and trains a neural network with only those connections.</p>
<p>It implements prestructuring by information transmission (Chambless, Lendaris and Zwick), and Potts
networks with a mutual-information penalty (Deco and Martinetz).</p>"""
TERMS = {
    "Transmission": "How much some inputs tell about an output, in bits. Also called mutual information.",
    "%H": "That transmission as a share of all there is to know about the output.",
    "Structure": "Which inputs act together on which outputs.",
    "Block": "A group of hidden units that reads only its own inputs and feeds only its own outputs.",
    "Lattice": "All the structures, from every link at the top to none at the bottom.",
    "Prestructured": "A network with only the connections of its structure.",
    "Dense": "A fully connected network, trained on the same rows for comparison.",
    "Held out": "Rows kept from the search and from training, to show how well a network does on new data.",
    "Epoch": "One pass over the training rows.",
    "Mask": "A table of ones and zeros that says which weights exist.",
}


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._conditions: dict[QAction, Callable[[], object]] = {}
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_view(bar.addMenu("&View"))
        self._fill_run(bar.addMenu("&Run"))
        menu = bar.addMenu("&Help")
        self._add(menu, "&Terms", "terms", self._show_terms, Key.HelpContents)
        self._add(menu, "&About Prestruct", "about", self._show_about)
        for signal in (self._session.changed, self._session.stage_changed, self._session.opened):
            signal.connect(self._refresh)
        self._refresh()

    def _fill_file(self, menu: QMenu) -> None:
        files, session = self._window.files, self._session
        self._add(menu, "&Open…", "open", files.choose_file, Key.Open)
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "Open a &lesson…", "open_lesson", files.choose_lesson)
        self._add(menu, "&Import with options…", "import", files.choose_file_to_import, "Ctrl+Shift+O")
        self._add(
            menu, "Rea&d the table again…", "read_again", files.import_again, when=lambda: session.source
        )
        menu.addSeparator()
        self._add(menu, "&Save", "save", files.save, Key.Save, self._has_project)
        self._add(menu, "Save &as…", "save_as", files.save_as, "Ctrl+Shift+S", self._has_project)
        self._add(menu, "&Export…", "export", self._window.export, "Ctrl+E", self._has_structure)
        menu.addSeparator()
        self._add(
            menu, "&Close and go to the start page", "close", files.close_project, "Ctrl+W", self._has_project
        )
        self._add(menu, "&Quit", "quit", self._window.close, "Ctrl+Q")

    def _fill_edit(self, menu: QMenu) -> None:
        undo = self._session.undo_stack.createUndoAction(menu, "&Undo")
        redo = self._session.undo_stack.createRedoAction(menu, "&Redo")
        undo.setShortcuts(Key.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addActions([undo, redo])
        menu.addSeparator()
        self._add(menu, "&Paste a table", "paste", self._window.paste, Key.Paste)

    def _fill_view(self, menu: QMenu) -> None:
        window = self._window
        for number, (name, entry) in enumerate(PAGES.items(), 1):
            show = partial(self._session.show_page, name)
            self._add(menu, entry.title, f"show_{name}", show, f"Ctrl+{number}", self._has_project)
        menu.addSeparator()
        dock = window.lesson_dock
        self._add(menu, "Show or hide the &lesson", "lesson", dock.toggle, "Ctrl+L", lambda: dock.has_lesson)
        self._add(menu, "&Presentation mode", "present", window.toggle_presentation, "F5").setCheckable(True)
        self._add(menu, "&Full screen", "full_screen", window.toggle_full_screen, "F11")
        themes, group = menu.addMenu("T&heme"), QActionGroup(menu)
        for name, text in THEMES.items():
            action = group.addAction(
                self._add(themes, text, f"theme_{name}", partial(window.set_theme, name))
            )
            action.setCheckable(True)
            action.setChecked(name == window.theme_name)

    def _fill_run(self, menu: QMenu) -> None:
        window, session = self._window, self._session
        self._add(menu, "&Next step", "next", window.top_bar.next.click, "Ctrl+Return", self._has_project)
        for text, name, keys in (
            ("&Train or pause", "play", "Ctrl+T"),
            ("One ste&p of training", "step", "Ctrl+."),
            ("&Reset training", "reset", "Ctrl+R"),
        ):
            self._add(menu, text, name, partial(window.press, "training", name), keys, self._has_outputs)
        self._add(menu, "&Stop", "stop", session.cancel_all, "Esc")
        menu.addSeparator()
        self._add(menu, "Reproduce &both papers…", "reproduce", window.reproduce)

    def _add(
        self,
        menu: QMenu,
        text: str,
        name: str,
        run: Callable[[], object],
        keys: str | Key = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = menu.addAction(text)
        action.setObjectName(f"{name}_action")
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: run())
        if when:
            self._conditions[action] = when
        return action

    def _has_project(self) -> object:
        return self._session.project

    def _has_outputs(self) -> object:
        return self._session.project and self._session.project.outputs

    def _has_structure(self) -> object:
        return self._session.project and self._session.project.analysis and self._session.project.structure

    def _refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._window.preferences.recent:
            self._add(self._recent, literal(str(path)), "recent", partial(self._window.files.open_path, path))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _show_terms(self) -> None:
        rows = "".join(
            f"<tr><td><b>{term}</b></td><td>{meaning}</td></tr>" for term, meaning in TERMS.items()
        )
        self._show_text("Terms", f'<table cellpadding="4">{rows}</table>')

    def _show_about(self) -> None:
        self._show_text("About Prestruct", ABOUT.format(version("prestruct")))

    def _show_text(self, title: str, text: str) -> None:
        box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=self._window)
        box.setIconPixmap(QApplication.windowIcon().pixmap(48))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
