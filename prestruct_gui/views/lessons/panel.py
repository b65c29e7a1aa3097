"""The guided panel: one step at a time, with the arithmetic behind its numbers."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from prestruct_core.project.guide import EXAMPLES, Action, GuideStep, Number
from prestruct_core.project.lessons import action_changes
from prestruct_core.steps import Steps
from prestruct_gui.jobs import call
from prestruct_gui.models.session import NETWORK, Session
from prestruct_gui.views.common.controls import button, column, named, row
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.text import Label, literal
from prestruct_gui.views.lessons.pointer import Pointer
from prestruct_gui.views.lessons.recipe_controls import RecipeControls

if TYPE_CHECKING:
    from prestruct_core.project.project import Project
    from prestruct_core.project.workings import Working


class LessonPanel(SessionView):
    example_requested = Signal(str)

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.position = 0
        self.workings: list[Working] = []
        self.pointer: Pointer | None = None
        self.numbers_runner, self.action_runner = session.runner(self, NETWORK), session.runner(self)
        self.title, self.text = Label(kind="heading", wrap=True), Label(wrap=True)
        self.credit, self.count = Label(kind="muted", wrap=True), Label(kind="muted")
        self.action = button(
            "", "lesson_action", self._act, tip="Does what this step asks. It can be undone."
        )
        self.back = button("Back", "lesson_back", lambda: self.go_to(self.position - 1), tip="Alt+Left")
        self.next = button("Next", "lesson_next", self._go_on, kind="primary", tip="Alt+Right")
        self.back.setShortcut(QKeySequence("Alt+Left"))
        self._numbers = column(gap=6)
        content = named(QWidget(), "content", "")
        content.setLayout(
            column(self.title, self.text, row(self.action, None), self._numbers, self.credit, None)
        )
        self._scroll = named(QScrollArea(widgetResizable=True), "lesson_text", "Lesson")
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(content)
        self.card = Card(
            "Lesson",
            column((self._scroll, 1), row(self.back, None, self.count, None, self.next)),
            kind="muted",
        )
        self.controls = RecipeControls(session)
        self.controls_card = Card("", self.controls)
        self.setLayout(column((self.card, 1000), self.controls_card, None))
        self.setContentsMargins(0, 10, 10, 10)

    @property
    def step(self) -> GuideStep | None:
        guide = self.session.project.guide if self.session.project else None
        return guide.steps[self.position] if guide and self.position < len(guide.steps) else None

    def refresh(self, changed: frozenset[str]) -> None:
        project = self.session.project
        assert project
        self.controls_card.setVisible(project.recipe is not None)
        if "guide" in changed:
            self.go_to(0)
        elif changed & {*NETWORK, "analysis", "comparison"}:
            self._work_out()

    def go_to(self, position: int) -> None:
        self.position = position
        guide, step = self.session.project and self.session.project.guide, self.step
        self.card.setVisible(step is not None)
        if guide and step:
            self.card.title.setText(guide.title)
            self.title.setText(step.title)
            self.text.setText(_unbroken(step.text.strip()))
            self.credit.setText(guide.credit)
            self.credit.setVisible(bool(guide.credit) and position == 0)
            self.action.setText(literal(step.action.label) if step.action else "")
            self.action.setAccessibleName(self.action.text())
            self.action.setVisible(step.action is not None)
            self.count.setText(f"{position + 1} of {len(guide.steps)}")
            self.back.setEnabled(position > 0)
            last = position + 1 == len(guide.steps)
            self.next.setText("Next lesson" if last and self._next_example() else "Next")
            self.next.setShortcut(QKeySequence("Alt+Right"))  # a new text clears it
            self.next.setEnabled(not last or bool(self._next_example()))
            self._scroll.verticalScrollBar().setValue(0)
            if step.page:
                self.session.show_page(step.page)
        self._show_workings([])
        self._work_out()
        self._point()

    def _go_on(self) -> None:
        assert self.session.project and self.session.project.guide
        if self.position + 1 < len(self.session.project.guide.steps):
            self.go_to(self.position + 1)
        else:
            self.example_requested.emit(self._next_example())

    def _next_example(self) -> str:
        assert self.session.project
        return dict(pairwise(EXAMPLES)).get(self.session.project.name, "")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._point()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.pointer:
            self.pointer.point_at("")

    def _point(self) -> None:
        if self.isVisible():
            self.pointer = self.pointer or Pointer(self.window())
            self.pointer.point_at(*((self.step.control, self.step.select) if self.step else ("",)))

    def _work_out(self) -> None:
        self.numbers_runner.cancel()
        if self.session.project and self.step and self.step.numbers:
            for i in range(self._numbers.count()):
                self._numbers.itemAt(i).widget().setEnabled(False)  # type: ignore[union-attr]
            self.numbers_runner.start(_work_out(self.session.project, self.step.numbers), self._show_workings)

    def _show_workings(self, workings: list[Working]) -> None:
        self.workings = workings
        while (item := self._numbers.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        for working in workings:
            formula, values = (
                Label(_unbroken(working.formula), wrap=True),
                Label("\n".join(working.lines), wrap=True),
            )
            formula.setProperty("kind", "muted")
            values.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            box = QFrame()
            box.setProperty("kind", "info" if working.ready else "card")
            box.setLayout(column(formula, values, margin=8, gap=2))
            self._numbers.addWidget(box)

    def _act(self) -> None:
        assert self.step and self.step.action
        action: Action = self.step.action

        def apply(changes: dict) -> None:
            self.session.edit(action.label, **changes)
            if action.train:
                self.session.train()

        self.action_runner.start(call(action_changes, self.session.project, action), apply)


def _unbroken(text: str) -> str:
    """Keeps a short term such as H(A, B), or the start of a formula such as Y = 2, on one line."""
    terms = r"\([^()]{1,20}\)|\b\w{1,2} = "
    return re.sub(terms, lambda term: term[0].replace(" ", "\N{NO-BREAK SPACE}"), text)


def _work_out(project: Project, numbers: tuple[Number, ...]) -> Steps[list[Working]]:
    from prestruct_core.project.workings import work_out

    return (yield from work_out(project, numbers))
